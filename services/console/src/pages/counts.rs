//! The count room. Its form does not show what the meters expect.

use askama::Template;
use boxman_engine::{Cents, floor::Permission};
use boxman_proto::v1::{self, cage_task::Count, serve_request::Task};

use crate::{
    failure::Reply,
    fields::parse,
    frame::Frame,
    show::{Figure, Words},
    visit::Visit,
};

const MOST_SHOWN: usize = 20;

#[derive(Template)]
#[template(path = "counts.html")]
struct Page {
    frame: Frame,
    table: String,
    waiting: usize,
    drops: Vec<v1::Drop>,
}

pub(super) async fn drops(visit: &Visit) -> Reply<v1::ListDropsResponse> {
    Ok(visit.cashier().list_drops(v1::ListDropsRequest {}).await?.into_inner())
}

pub async fn page(visit: Visit) -> Reply {
    let (all, table) = (drops(&visit).await?.drops, visit.fields.table());
    let waiting = all.len();
    let drops = all.into_iter().filter(|drop| table.is_empty() || drop.table == table);
    let drops = drops.take(MOST_SHOWN).collect();
    visit.show(&Page { frame: Frame::new(&visit, "Count room").await?, table, waiting, drops })
}

pub async fn record(visit: Visit) -> Reply {
    let boxes = (1..).zip(visit.fields.all("counted"));
    let counted = boxes.map(|(seat, typed)| parse(&format!("seat {seat}"), typed).map(Cents::get));
    let count = Count {
        counted: counted.collect::<Reply<_>>()?,
        table: visit.fields.table(),
        number: visit.fields.number("number")?,
    };
    visit.done("/counts", visit.serve(Task::Count(count)).await?.message)
}
