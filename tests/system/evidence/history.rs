//! What earlier versions wrote still opens, and what later ones write does not.

use std::collections::BTreeSet;

use prost::Message;
use prost_types::{DescriptorProto, EnumDescriptorProto, FileDescriptorSet};

use super::*;

fn kept() -> impl Iterator<Item = PathBuf> {
    (1..=1).map(|version| in_repository(&format!("tests/history/{version}")))
}

#[test]
fn the_folder_and_export_of_each_format_version_audit_and_the_folder_serves() {
    for version in kept() {
        let (desk, held) = (Desk::new(), version.join("checkpoints.txt"));
        let then: Value = fs::read_to_string(version.join("audit.json")).unwrap().parse().unwrap();
        let outside: [&dyn AsRef<OsStr>; 5] =
            [&"--trust", &held, &"--since", &held, &"--every-signature"];
        for path in ["data", "export"] {
            let now = audit(&version.join(path), &outside);
            for field in ["ok", "entries", "rolls", "money"] {
                assert_eq!(now[field], then[field], "{field} of {}/{path}", version.display());
            }
        }
        succeeds(boxman(&[&"verify-receipt", &version.join("receipt.json"), &"--trust", &held]));

        let data = desk.fresh();
        copy(&version.join("data"), &data);
        succeeds(boxman(&[&"demo", &"--data", &data, &"--rolls", &"3", &"--port", &"0"]));
        let later = audit(&data, &outside);
        assert!(later["ok"] == true && later["rolls"].as_u64() > then["rolls"].as_u64());
    }
}

#[tokio::test]
async fn every_command_stops_at_a_newer_format_and_says_so() {
    let (casino, desk) = (Casino::new(), Desk::new());
    casino.close(casino.open().await).await;
    let mut partition = ledger::Partition::of(casino.folder.path(), TABLE);
    let mut entry = v1::Entry::decode(partition.entries[0].clone()).unwrap();
    let Some(v1::entry::Body::State(state)) = &mut entry.body else { panic!() };
    state.charter.as_mut().unwrap().format_version = boxman_engine::ENGINE_VERSION + 1;
    partition.entries[0] = entry.encode_to_vec().into();
    partition.write().await;

    let (data, [one, other, third]) = (casino.folder.path(), [(); 3].map(|()| desk.fresh()));
    let commands: [&[&dyn AsRef<OsStr>]; 8] = [
        &[&"audit", &data],
        &[&"export", &data, &one],
        &[&"checkpoint", &data],
        &[&"ledger", &data],
        &[&"recall", &data, &TABLE],
        &[&"backup", &data, &other],
        &[&"restore", &data, &third],
        &[&"demo", &"--data", &data, &"--rolls", &"1", &"--port", &"0"],
    ];
    commands.into_iter().for_each(|command| refuses(boxman(command), "use a newer Boxman"));
}

/// A line for each thing that a client or a stored record can depend on.
fn promises(schema: &FileDescriptorSet) -> BTreeSet<String> {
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
    let mut lines = BTreeSet::new();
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

fn broken(promised: &str, schema: &FileDescriptorSet) -> Vec<String> {
    let now = promises(schema);
    promised.lines().filter(|line| !now.contains(*line)).map(String::from).collect()
}

fn schema() -> FileDescriptorSet {
    FileDescriptorSet::decode(boxman_proto::DESCRIPTORS).unwrap()
}

#[test]
fn the_schema_keeps_every_promise_of_every_version() {
    for version in kept() {
        let promised = fs::read_to_string(version.join("schema.txt")).unwrap();
        assert!(promised.contains("Entry uint64 index = 2"));
        let broken = broken(&promised, &schema());
        assert!(
            broken.is_empty(),
            "proto/ may only be added to, and these are gone or changed: {broken:#?}"
        );
    }
}

#[test]
fn a_field_that_is_changed_in_any_way_breaks_a_promise_and_a_new_one_does_not() {
    let promised = Vec::from_iter(promises(&schema())).join("\n");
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
        assert_eq!(broken(&promised, &schema).len(), count);
    }
}

/// Not a test: `tests/history/record` runs it to write the present version's folder.
#[tokio::test(flavor = "multi_thread")]
#[ignore = "it rewrites tests/history"]
async fn record() {
    let (out, mut casino, desk) = (kept().last().unwrap(), Casino::new(), Desk::new());
    // In the past, so that a floor served from it later has days to turn.
    let almanac = Almanac::of(&mut casino);
    almanac.0.fetch_sub(4 * 365 * Almanac::DAY, Ordering::Relaxed);
    let floor = casino.open().await;
    let [_, one, other] = crate::staff::first_people(&floor).await;
    let voucher = visit(&casino, &floor, 10, &[(1, 1), (3, 4)]).await;
    let mut player = sit(&floor, TABLE, 2, 0).await;
    player.insert_voucher(&voucher).await.unwrap();
    for action in
        [bet("pass", 10), bet("buy-4", 25), bet("horn", 4), bet("twelve", 100), bet("lay-4", 1)]
    {
        act(&mut player, action).await;
    }
    casino.roll(&floor, 6, 6).await;
    casino.roll(&floor, 1, 3).await;
    other
        .approve(
            one.propose(crate::staff::proposals::new_rules(
                "table-2",
                casino.rules.source().replace("max = 5000", "max = 2000"),
            ))
            .await
            .unwrap(),
        )
        .await
        .unwrap();
    almanac.next_day();
    close_day(&floor, "2026-01-02").await;
    casino.close(floor).await;
    let keys = boxman_ledger::Keys(casino.folder.path().join("keys"));
    keys.rotate(boxman_engine::floor::Kind::Table).unwrap();
    let receipt = receipt(&casino, 2, rolls(&casino)[3]).await.unwrap();

    let (data, _) = (casino.folder.path(), fs::remove_dir_all(&out));
    fs::remove_dir_all(data.join("cache")).and_then(|()| fs::create_dir_all(&out)).unwrap();
    copy(data, &out.join("data"));
    copy(&desk.export(data, &[]), &out.join("export"));
    for (file, text) in [
        ("checkpoints.txt", succeeds(boxman(&[&"checkpoint", &data]))),
        ("audit.json", format!("{:#}\n", audit(data, &[]))),
        ("receipt.json", receipt.json()),
        ("schema.txt", promises(&schema()).into_iter().map(|line| line + "\n").collect()),
    ] {
        fs::write(out.join(file), text).unwrap();
    }
}
