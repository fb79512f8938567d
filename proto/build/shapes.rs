//! Writes the macros `message!`, `oneof!` and `enumeration!`, with a rule for each type of the schema.
//!
//! Each rule lists its type's fields or variants, so a mapping only has to name its two ends. The
//! compiler then refuses an engine type that has anything more or less.

use heck::{ToShoutySnakeCase, ToSnakeCase, ToUpperCamelCase};
use prost_types::{DescriptorProto, EnumDescriptorProto, FileDescriptorSet};

#[derive(Default)]
struct Rules {
    messages: String,
    oneofs: String,
    enumerations: String,
}

pub fn macros(schema: &FileDescriptorSet) -> String {
    let mut rules = Rules::default();
    for file in schema.file.iter().filter(|file| file.package() == "boxman.v1") {
        file.message_type.iter().for_each(|message| rules.add_message("v1", message));
        file.enum_type.iter().for_each(|values| rules.add_enumeration(values));
    }
    let Rules { messages, oneofs, enumerations } = rules;
    [("message", messages), ("oneof", oneofs), ("enumeration", enumerations)]
        .map(|(name, rules)| format!("macro_rules! {name} {{\n{rules}}}\n"))
        .concat()
}

fn rule(wire: &str, mapping: &str, shape: &str) -> String {
    format!("($type:ty = {wire}) => {{ $crate::wire::{mapping}!($type = {wire} {shape}); }};\n")
}

fn braced(items: impl Iterator<Item = String>) -> String {
    format!("{{ {} }}", Vec::from_iter(items).join(", "))
}

fn fields(message: &DescriptorProto) -> String {
    braced(message.field.iter().map(|field| field.name().to_owned()))
}

impl Rules {
    fn add_message(&mut self, scope: &str, message: &DescriptorProto) {
        let wire = format!("{scope}::{}", message.name().to_upper_camel_case());
        let module = message.name().to_snake_case();
        if message.oneof_decl.iter().any(|oneof| oneof.name() == "kind") {
            let variants = message.field.iter().filter_map(|field| {
                let name = field.name().to_upper_camel_case();
                let inner = message.nested_type.iter().find(|inner| inner.name() == name)?;
                Some(format!("{name} {}", fields(inner)))
            });
            self.oneofs += &rule(&wire, "map_oneof", &format!("in {module} {}", braced(variants)));
        } else {
            self.messages += &rule(&wire, "map_message", &fields(message));
            let scope = format!("{scope}::{module}");
            message.nested_type.iter().for_each(|inner| self.add_message(&scope, inner));
        }
    }

    fn add_enumeration(&mut self, values: &EnumDescriptorProto) {
        let prefix = values.name().to_shouty_snake_case();
        let names = values.value.iter().filter_map(|value| value.name().strip_prefix(&prefix));
        let variants = names.map(str::to_upper_camel_case).filter(|name| name != "Unspecified");
        let wire = format!("v1::{}", values.name());
        self.enumerations += &rule(&wire, "map_enumeration", &braced(variants));
    }
}
