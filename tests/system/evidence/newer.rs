//! What a later version writes does not open.

use prost::Message;

use super::*;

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
