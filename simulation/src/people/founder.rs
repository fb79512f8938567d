//! Opens the floor, before any fault strikes.

use boxman_engine::{
    Hash, LogName, Seat,
    cage::Cage,
    dome::Dome,
    floor::{Command, Registration, Role},
    table::Table,
};
use boxman_proto::{
    Record, read,
    v1::{self, keeper_client::KeeperClient},
};

use super::{Answer, People, ask};
use crate::{post::Post, surroundings::Link};

pub(super) fn managers() -> [LogName; 2] {
    ["first", "second"].map(|login| login.parse().expect("these are good logins"))
}

impl People {
    pub async fn found(&self) -> Answer<()> {
        for post in self.posts() {
            post.start(self);
            while post.server(self).is_none() {
                self.pause(5..6).await;
            }
        }
        // Accounting trusts its cache only if every partition has had an owner.
        let is_spare = |number: &usize| !self.plan.cabinets.contains(number);
        (0..self.wagering.len()).filter(is_spare).for_each(|it| self.wagering[it].retire());

        let keeper = KeeperClient::new(Link::new(self, &self.dice));
        let keys = ask!(self, keeper.clone(), get_keys, v1::GetKeysRequest {}).await?;
        let (key, seats) = (
            read("key", keys.current)?,
            read::<Seat, u32>("seats", u32::from(self.plan.seats) + u32::from(self.plan.has_host))?,
        );
        let mut logs =
            vec![self.create(&self.accounting, LogName::accounting(), Cage::default()).await?];
        for cabinet in 0..self.plan.cabinets.len() {
            let (table, dome) = self.look(cabinet, |it| (it.table.clone(), it.dome.clone()));
            let new = Table::new(self.any_game(), seats, dome.clone(), key);
            logs.push(self.create(&self.dice, dome, Dome::new(table.clone())).await?);
            logs.push(self.create(self.post_of(cabinet), table, new).await?);
        }

        let now = self.now();
        let mut commands =
            Vec::from_iter(logs.into_iter().map(|registration| Command::Register { registration }));
        for (number, login) in (1..).zip(managers()) {
            let link = Hash([number; 32]);
            commands.push(Command::Install { login, role: Role::Manager, link, now });
            commands.push(Command::Accept { link, code: link, password: number.into(), now });
        }
        let recorded = self.at_desk(move |floor| {
            commands.iter().try_for_each(|command| floor.execute("installer", command).map(drop))
        });
        match recorded.await {
            Some(Ok(())) => Ok(()),
            other => Err(tonic::Status::internal(format!("the floor's log answered {other:?}"))),
        }
    }

    async fn create(
        &self,
        post: &std::sync::Arc<Post>,
        log: LogName,
        machine: impl Record,
    ) -> Answer<Registration> {
        let request = v1::CreateRequest { log: log.to_string(), machine: machine.encode() };
        let created = ask!(self, KeeperClient::new(Link::new(self, post)), create, request).await?;
        Ok(read("registration", created)?)
    }
}
