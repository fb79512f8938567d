//! The live floor, on a console whose links to the services can be cut.

use std::{collections::BTreeMap, future::pending, net::SocketAddr, sync::Arc};

use boxman::{
    host::{
        Standalone,
        net::{Endpoint, Locate, Peers, Services},
    },
    install::Role as Service,
};
use boxman_console::Backends;
use boxman_engine::floor::Role;
use boxman_ledger::Mode;
use serde_json::{Value, json};
use tokio::{
    net::{TcpListener, TcpStream},
    sync::watch,
    task::JoinSet,
};

use super::{Browser, client::Socket, first};
use crate::support::{Casino, TABLE, act, bet, sit};

/// Passes connections on to `to` while `is_up`, and otherwise drops them.
async fn relay(tasks: &mut JoinSet<()>, to: SocketAddr, is_up: watch::Receiver<bool>) -> String {
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let address = listener.local_addr().unwrap().to_string();
    tasks.spawn(async move {
        let mut links = JoinSet::new();
        while let Ok((mut near, _)) = listener.accept().await {
            let (mut far, mut is_up) = (TcpStream::connect(to).await.unwrap(), is_up.clone());
            links.spawn(async move {
                tokio::select! {
                    biased;
                    _ = is_up.wait_for(|is_up| !is_up) => {}
                    _ = tokio::io::copy_bidirectional(&mut near, &mut far) => {}
                }
            });
        }
    });
    address
}

async fn second_console(
    floor: &Standalone,
    tasks: &mut JoinSet<()>,
    links: [&watch::Sender<bool>; 2],
) -> SocketAddr {
    let mut posts = BTreeMap::new();
    let served =
        [(Service::Wagering, floor.addresses.wagering), (Service::Dice, floor.addresses.dice)];
    for ((role, to), link) in served.into_iter().zip(links) {
        let address = relay(tasks, to, link.subscribe()).await;
        posts.extend(role.posts().into_iter().map(|post| (post, address.clone())));
    }
    let (peers, tables) = (Peers::new(Locate::Fixed(Arc::new(posts)), None), floor.directory());
    let pages = boxman_console::pages(Backends {
        mode: Mode::Demo,
        is_behind_tls: false,
        copies: None,
        printers: Arc::default(),
        registry: tables.registry.clone(),
        tables: Arc::new(tables),
        floor: floor.peers().role(Service::Floor),
        accounting: floor.peers().role(Service::Accounting),
        dice: peers.role(Service::Dice),
        partitions: Arc::new(move |post| peers.post(post)),
    });
    let endpoint = Endpoint::bind("127.0.0.1", 0, None).await.unwrap();
    let address = endpoint.address;
    tasks.spawn(async move {
        let _ = endpoint.serve(Services::public(pages), watch::channel(Vec::new()).1).await;
        pending().await
    });
    address
}

/// What a page would be showing.
struct Screen {
    socket: Socket,
    summary: Value,
    row: Value,
}

impl Screen {
    async fn until(&mut self, what: &str, holds: impl Fn(&Self) -> bool) {
        for _ in 0..200 {
            let news = self.socket.next().await.unwrap();
            let own = news["rows"].as_array().unwrap().iter().find(|row| row["table"] == TABLE);
            (self.row, self.summary) = (own.unwrap_or(&self.row).clone(), news["summary"].clone());
            if holds(self) {
                return;
            }
        }
        panic!("waited in vain for {what}: {} {}", self.summary, self.row);
    }
}

#[tokio::test]
async fn a_service_that_falls_silent_leaves_its_own_figures_stale_and_the_others_fresh() {
    let (casino, mut tasks) = (Casino::new(), JoinSet::new());
    let floor = casino.open().await;
    let manager = first(&floor, "manager-1", Role::Manager).await;
    let [wagering, dice] = [true; 2].map(watch::Sender::new);
    let second = Browser::at(second_console(&floor, &mut tasks, [&wagering, &dice]).await);
    let socket = Browser { cookie: manager.cookie.clone(), ..second }.watch().await.unwrap();
    let mut screen = Screen { socket, summary: Value::Null, row: Value::Null };

    let mut player = sit(&floor, TABLE, 2, 100).await;
    act(&mut player, bet("field", 10)).await;
    manager.post("/tables/table-1/tilt-seat", &[("seat", "3"), ("reason", "a jam")]).await;
    let is_whole = |row: &Value| row["checkpoint"].is_u64() && row["dome"].is_object();
    screen.until("the tilt", |it| it.row["seats"][2] == "tilt" && is_whole(&it.row)).await;
    let shown = ["stakes", "worstCase", "credits", "phase"].map(|name| &screen.row[name]);
    assert_eq!(shown, ["10.00", "30.00", "90.00", "Come-out"]);
    assert_eq!(
        screen.row["alerts"],
        json!([{ "kind": "tilt", "rank": 1, "text": "Seat 3: a jam" }])
    );

    dice.send_replace(false);
    screen.until("stale dice", |it| it.summary["isDiceStale"] == true).await;
    assert_eq!(screen.row["isStale"], false);

    dice.send_replace(true);
    wagering.send_replace(false);
    screen
        .until("a stale table", |it| {
            it.row["isStale"] == true && it.summary["isDiceStale"] == false
        })
        .await;
    assert_eq!(screen.row["stakes"], "10.00");
    assert!(screen.row["alerts"][1]["text"].as_str().unwrap().starts_with("No answer since "));

    act(&mut player, bet("field", 10)).await;
    wagering.send_replace(true);
    screen
        .until("a fresh table", |it| it.row["isStale"] == false && it.row["stakes"] == "20.00")
        .await;
    casino.close(floor).await;
}
