//! A player's command, which is the one path that has to be quick.

use boxman_engine::{
    Seat,
    table::{Command, Rejection, Request, Table},
};
use boxman_ledger::Log;
use boxman_proto::{Wire, read, v1};
use tonic::Status;

use crate::service::status;

pub(crate) fn actor(seat: Seat) -> &'static str {
    ["seat-1", "seat-2", "seat-3", "seat-4", "seat-5", "seat-6", "seat-7", "seat-8"][seat.place()]
}

pub(crate) async fn submit(
    log: Log<Table>,
    request: Option<v1::PlayerRequest>,
) -> Result<v1::Answer, Status> {
    let request: Request = read("request", request)?;
    let answer = log.write(|table| {
        let seat = table.players.get(&request.session).map(|player| actor(player.seat));
        let rejection = table.execute(seat.unwrap_or_default(), &Command::Play { request }).err();
        table
            .answers
            .to(request)
            .map(Wire::to_wire)
            .ok_or(rejection.unwrap_or(Rejection::AlreadyDone))
    });
    answer.await?.map_err(status)
}
