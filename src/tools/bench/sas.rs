//! How soon a link answers its host, while the floor behind it is under a casino's load.

use std::{fs, net::SocketAddr, path::Path, process::Stdio, sync::Arc, time::Duration};

use anyhow::{Context, Result, ensure};
use boxman_proto::v1::wagering_client::WageringClient;
use boxman_sas::Framing;
use boxman_sas_host::{Host, Order, Wire};
use boxman_sas_line::Line;
use serde_json::json;
use tokio::{
    io::{AsyncBufReadExt, BufReader},
    net::TcpStream,
    process::Command,
    time::{Instant, sleep},
};
use tonic::transport::Endpoint;

use super::{
    Figures, at_thousandths, audit, floor, per_second,
    server::{Server, Usage},
};
use crate::{
    host::net::{Locate, Peers},
    install::Role,
    tools::demo::hosted::{all_seats, set_terms},
};

/// Each of the eight seats is then polled as often as SAS allows.
const POLL_PERIOD: Duration = Duration::from_millis(5);
const PATIENCE: Duration = Duration::from_secs(1);
const METERS: [u8; 6] = [0x00, 0x01, 0x02, 0x04, 0x0C, 0x24];
/// Of so many visits, one reads the meters and one starts a transfer.
const METERS_EVERY: u32 = 11;
const TRANSFER_EVERY: u32 = 101;

fn address_of(endpoint: &Endpoint) -> Result<String> {
    Ok(endpoint.uri().authority().context("the floor has no address")?.to_string())
}

/// Gives the time to each reply's first byte, and how many transfers of a dollar were made.
async fn poll(link: SocketAddr, time: Duration) -> Result<(Vec<Duration>, u64)> {
    let stream = TcpStream::connect(link).await?;
    stream.set_nodelay(true)?;
    let wire = Wire::new(Line::over(stream, Framing::Plain), PATIENCE);
    let mut host = Host::new(wire, fastrand::Rng::new(), |_, _| ());
    let until = Instant::now() + Duration::from_secs(60);
    while let Some(address) = (1..=8).find(|&address| !host.is_answering(address)) {
        ensure!(Instant::now() < until, "address {address} does not answer");
        host.visit(address).await?;
    }
    host.wire.timings = Some(Vec::new());
    let until = Instant::now() + time;
    for (visit, address) in (1_u32..).zip((1..=8).cycle()).take_while(|_| Instant::now() < until) {
        sleep(POLL_PERIOD).await;
        if visit.is_multiple_of(METERS_EVERY) {
            host.read_meters(address, &METERS).await?;
        } else if visit.is_multiple_of(TRANSFER_EVERY) {
            host.obey(address, Order::TransferIn(100)).await?;
        }
        host.visit(address).await?;
    }
    Ok((host.wire.timings.unwrap_or_default(), host.books.sent / 100))
}

pub async fn run(folder: &Path, cabinets: usize, time: Duration) -> Result<Figures> {
    let (data, file) = (folder.join("floor"), folder.join("link.toml"));
    let server = Server::start(&data, cabinets).await?;
    let wagering = WageringClient::new(server.wagering.clone());
    let posts = [(Role::Floor.post(), address_of(&server.floor)?)];
    let peers = Peers::new(Locate::Fixed(Arc::new(posts.into())), None);
    set_terms(&peers, &peers, &wagering, all_seats()).await?;

    let terminal = address_of(&server.terminal)?;
    let seat = |seat| {
        format!(
            "[[seat]]\ndemo = '{terminal}'\ntable = 'table-1'\nseat = {seat}\nsas = {{ listen = '127.0.0.1:0', address = {seat} }}\n"
        )
    };
    fs::write(&file, String::from_iter((1..=8).map(seat)))?;
    let mut command = Command::new(std::env::current_exe()?);
    command.args(["link", "--config"]).arg(&file).env("BOXMAN_LOG", "error");
    let mut link = command.stdout(Stdio::piped()).kill_on_drop(true).spawn()?;
    let said = BufReader::new(link.stdout.take().context("the link has no output")?)
        .lines()
        .next_line()
        .await?;
    let address = said
        .as_deref()
        .and_then(|it| it.strip_prefix("sas "))
        .context("the link did not start")?
        .parse()?;

    // On a thread of its own, so that the load does not hold up its reading of the clock.
    let (seated, all_seated) = tokio::sync::oneshot::channel();
    let host = tokio::task::spawn_blocking(move || {
        all_seated.blocking_recv()?;
        tokio::runtime::Builder::new_current_thread()
            .enable_all()
            .build()?
            .block_on(poll(address, time))
    });
    let (load, rolls) =
        floor::play(&server.terminal, vec![wagering; cabinets], time, || _ = seated.send(()))
            .await?;
    let (times, transfers) = host.await??;
    let usage = Usage::of(&link.id().context("the link has stopped")?.to_string())?;
    link.kill().await?;
    server.stop().await?;

    let polls = times.len() as u64;
    let [p50, p99, p999, longest] = at_thousandths(times, [500, 990, 999, 1000]);
    Ok(json!({
        "per_second": per_second(polls, time),
        "p999_ms": p999,
        "p99_ms": p99,
        "p50_ms": p50,
        "longest_ms": longest,
        "polls": polls,
        "transfers": transfers,
        "link_peak_mib": usage.peak_mib,
        "floor_commands_per_second": per_second(load.accepted + load.refused, load.elapsed),
        "rolls": rolls,
        "entries_audited": audit(&data).await?.entries,
    }))
}
