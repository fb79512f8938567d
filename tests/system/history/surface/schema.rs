//! Every field, enum value and call of release 1's descriptors.

use std::fs;

use prost::Message;
use prost_types::{DescriptorProto, EnumDescriptorProto, FileDescriptorSet};

use super::{Lines, broken, kept};

/// A line for each thing that a client or a stored record can depend on.
fn promises(schema: &FileDescriptorSet) -> Lines {
    fn of_enum(scope: &str, it: &EnumDescriptorProto) -> Vec<String> {
        it.value
            .iter()
            .map(|value| format!("{scope}{} {} = {}", it.name(), value.name(), value.number()))
            .collect()
    }
    fn of_message(scope: &str, message: &DescriptorProto) -> Vec<String> {
        let name = format!("{scope}{}", message.name());
        let fields = message.field.iter().map(|field| {
            let rule = match field.oneof_index {
                _ if field.proto3_optional() => "optional ".to_owned(),
                Some(oneof) => {
                    format!("oneof {} ", message.oneof_decl[oneof.unsigned_abs() as usize].name())
                }
                None => format!("{:?} ", field.label()).replace("Optional ", "").to_lowercase(),
            };
            let own = field.type_name.as_ref().map(|it| it.replace(".boxman.v1.", ""));
            let kind = own.unwrap_or_else(|| format!("{:?}", field.r#type()).to_lowercase());
            format!("{name} {rule}{kind} {} = {}", field.name(), field.number())
        });
        let inner = format!("{name}.");
        let messages = message.nested_type.iter().flat_map(|it| of_message(&inner, it));
        fields
            .chain(messages)
            .chain(message.enum_type.iter().flat_map(|it| of_enum(&inner, it)))
            .collect()
    }
    let mut lines = Lines::new();
    for file in schema.file.iter().filter(|file| file.package() == "boxman.v1") {
        lines.extend(file.message_type.iter().flat_map(|it| of_message("", it)));
        lines.extend(file.enum_type.iter().flat_map(|it| of_enum("", it)));
        for (service, call) in
            file.service.iter().flat_map(|it| it.method.iter().map(move |call| (it.name(), call)))
        {
            let side = |streams, name: &str| {
                name.replace(".boxman.v1.", if streams { "stream " } else { "" })
            };
            let (takes, gives) = (
                side(call.client_streaming(), call.input_type()),
                side(call.server_streaming(), call.output_type()),
            );
            lines.insert(format!("{service} rpc {}({takes}) returns ({gives})", call.name()));
        }
    }
    lines
}

fn schema() -> FileDescriptorSet {
    FileDescriptorSet::decode(boxman_proto::DESCRIPTORS).unwrap()
}

#[test]
fn the_schema_keeps_every_promise() {
    let pinned = FileDescriptorSet::decode(&*fs::read(kept("descriptors.bin")).unwrap()).unwrap();
    let promised = promises(&pinned);
    assert!(promised.contains("Entry uint64 index = 2"));
    let broken = broken(&promised, &promises(&schema()));
    assert!(
        broken.is_empty(),
        "proto/ may only be added to, and these are gone or changed: {broken:#?}"
    );
    // Release 1 listed them too, which checks that `promises` has not stopped seeing any.
    let listed = fs::read_to_string(kept("schema.txt")).unwrap();
    assert_eq!(self::broken(&listed.lines().map(String::from).collect(), &promised), [""; 0]);
}

#[test]
fn a_field_that_is_changed_in_any_way_breaks_a_promise_and_a_new_one_does_not() {
    let promised = promises(&schema());
    let changes: [(fn(&mut DescriptorProto), usize); 7] = [
        (|it| drop(it.field.remove(1)), 1),
        (|it| it.field[1].number = Some(20), 1),
        (|it| it.field[1].name = Some("place".into()), 1),
        (|it| it.field[1].set_type(prost_types::field_descriptor_proto::Type::Sint64), 1),
        (|it| it.field[1].set_label(prost_types::field_descriptor_proto::Label::Repeated), 1),
        (|it| it.field[1].oneof_index = Some(0), 1),
        (|it| it.field.push(Default::default()), 0),
    ];
    for (change, count) in changes {
        let mut schema = schema();
        change(
            schema
                .file
                .iter_mut()
                .flat_map(|it| &mut it.message_type)
                .find(|it| it.name() == "Entry")
                .unwrap(),
        );
        assert_eq!(broken(&promised, &promises(&schema)).len(), count);
    }
}
