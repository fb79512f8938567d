//! `boxman demo --sas`, in raw bytes and by `boxman sas-host`.

use boxman_engine::Cents;
use rustix::process::Signal;
use tempfile::TempDir;
use tokio::{
    io::{AsyncReadExt, AsyncWriteExt},
    net::TcpStream,
    time::timeout,
};

use super::connect;
use crate::support::{
    HANG,
    ledger::audit,
    process::{Running, boxman, boxman_reading},
    until,
};

const TRANSFER: &str = "01723700000000000100000000000000000000000000E9030000000000000000000000000000000000000000000002543100000000000000000041D6";

async fn ask(line: &mut TcpStream, poll: &str, length: usize) -> String {
    line.write_all(&[&[0x80], &hex::decode(poll).unwrap()[..]].concat()).await.unwrap();
    let mut reply = vec![0; length];
    timeout(HANG, line.read_exact(&mut reply)).await.unwrap().unwrap();
    hex::encode_upper(reply)
}

fn host(address: &str, orders: &str) -> String {
    let ran = boxman_reading(&[&"sas-host", &"--connect", &address], orders.as_bytes());
    assert_eq!(ran.code, 0, "{}", ran.out);
    ran.out + &ran.errors
}

#[tokio::test]
async fn a_transfer_works_at_once_and_a_lock_outlasts_a_kill() {
    let folder = TempDir::new().unwrap();
    let data = folder.path();
    let start = || {
        Running::start(&[
            &"demo",
            &"--data",
            &data,
            &"--tables",
            &"1",
            &"--port",
            &"0",
            &"--sas",
            &"0",
        ])
    };
    let mut demo = start();
    let mut line = connect(&demo.announced("sas")).await;
    assert_eq!(ask(&mut line, "01A000006C13", 12).await, "01A00000B04D01000000567C");
    assert!(ask(&mut line, TRANSFER, 48).await.starts_with("01722B0040"));
    until("the credit shows", async || {
        ask(&mut line, "011A", 8).await.starts_with("011A00010000").then_some(())
    })
    .await;
    for address in 1..=8_u8 {
        let version = ask(&mut line, &format!("{address:02X}54"), 17).await;
        assert!(version.contains(&hex::encode_upper(format!("602table-1/{address}"))), "{version}");
    }
    assert_eq!(ask(&mut line, "01015108", 1).await, "01");
    // A bad CRC is refused, and a poll that it does not have gets nothing.
    assert_eq!(ask(&mut line, "0102CA3B", 1).await, "81");
    assert_eq!(ask(&mut line, "01B18081", 1).await.len(), 2);
    demo.stop(Signal::KILL);

    let mut demo = start();
    let address = demo.announced("sas");
    let said = host(&address, "transfer in 5\nunlock\nnonsense\n");
    assert!(said.contains("answers, as asset 1001") && said.contains("power was lost"), "{said}");
    assert!(said.contains("refused the transfer: the seat is empty, locked or stopped"), "{said}");
    assert!(said.contains("\"nonsense\": that is no order"), "{said}");
    let said = host(&address, "transfer out 60\nmeters\n");
    assert!(said.contains("$60.00 has gone to the host"), "{said}");
    let credits = said.lines().find(|line| line.contains("credits")).unwrap();
    assert!(credits.ends_with(" $40.00"), "{said}");
    assert_eq!(demo.stop(Signal::TERM), Some(0));

    // With no line, its seats would wait for ever.
    let plain = boxman(&[&"demo", &"--data", &data, &"--port", &"0", &"--rolls", &"3"]);
    assert!(plain.code == 0 && plain.out.contains("The books agree"), "{}", plain.out);
    assert_eq!(audit(data).money.host, Cents::dollars(40));
}
