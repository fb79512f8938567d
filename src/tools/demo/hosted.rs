//! The demo's first table on a SAS line: the setting, the link, and somebody who only sits at seat 1.

use std::{
    net::{Ipv4Addr, SocketAddr},
    path::Path,
    time::Duration,
};

use anyhow::{Context, Result, anyhow};
use boxman_engine::{
    LogName, Seat,
    floor::{Change, Role},
    orders::TableOrder,
    table::HostTerms,
};
use boxman_link::{Link, Place, SasSettings, SeatSettings, Settings};
use boxman_proto::{
    Wire, read,
    v1::{
        self, staff_client::StaffClient, terminal_client::TerminalClient,
        wagering_client::WageringClient,
    },
};
use tokio::{task::JoinSet, time::sleep};
use tonic::transport::Channel;

use super::{Venue, attendant::Attendant, patiently, player::send_home};
use crate::{
    host::{net::Peers, recover},
    install,
    tools::seat::SeatClient,
};

const MANAGERS: [&str; 2] = ["simulated-manager-1", "simulated-manager-2"];
const GLANCE: Duration = Duration::from_millis(25);

pub struct Hosted {
    link: Link,
    sitter: Sitter,
}

struct Sitter {
    terminal: TerminalClient<Channel>,
    attendant: Attendant,
    client: Option<SeatClient>,
}

fn table() -> LogName {
    LogName::table(1)
}

/// Every seat, as assets 1001 to 1008.
pub fn all_seats() -> Vec<HostTerms> {
    let terms = |seat: Seat| {
        let asset = 1000 + u32::from(seat.get());
        HostTerms { seat, asset, tickets: true, wallet: true, resets_handpays: true }
    };
    Seat::LAST.and_before().map(terms).collect()
}

async fn terms_in_force(wagering: &WageringClient<Channel>) -> Result<Vec<HostTerms>> {
    let request = v1::GetTableRequest { table: table().to_wire(), session: None };
    let detail = wagering.clone().get_table(request).await?.into_inner();
    Ok(read("terms", Vec::from_iter(detail.links.into_iter().filter_map(|link| link.host?.terms)))?)
}

/// Two simulated managers agree on it, as two people would at the console.
pub async fn set_terms(
    installer: &Peers,
    console: &Peers,
    wagering: &WageringClient<Channel>,
    seats: Vec<HostTerms>,
) -> Result<()> {
    let mut staff = StaffClient::new(console.role(install::Role::Floor));
    let refused = |status: tonic::Status| anyhow!("{}", status.message());
    let mut sessions = Vec::new();
    for login in MANAGERS {
        let link = recover(installer, login, Role::Manager).await?;
        let password = hex::encode(boxman_ledger::random::<16>()?);
        let request = v1::AcceptInvitationRequest {
            link,
            password,
            code: String::new(),
            address: Ipv4Addr::LOCALHOST.to_string(),
        };
        sessions
            .push(staff.accept_invitation(request).await.map_err(refused)?.into_inner().session);
    }
    let change =
        Change::Table { table: table(), order: TableOrder::SetHost { seats: seats.clone() } };
    let request = v1::ProposeRequest {
        session: sessions.remove(0),
        change: change.to_wire(),
        based_on: None,
    };
    let proposal = staff.propose(request).await.map_err(refused)?.into_inner().number;
    staff
        .approve(v1::ProposalRequest { session: sessions.remove(0), proposal })
        .await
        .map_err(refused)?;
    while patiently(|| terms_in_force(wagering)).await? != seats {
        sleep(GLANCE).await;
    }
    Ok(())
}

impl Hosted {
    /// With no port, it takes off the host whatever an earlier demo's line had: nothing would pay those seats.
    pub async fn start(floor: &Venue, folder: &Path, port: Option<u16>) -> Result<Option<Self>> {
        let data = folder.join("link");
        let (installer, console) = (&floor.installers[1], &floor.console);
        if port.is_none() && !data.exists() {
            return Ok(None);
        }
        let wagering = floor.directory.table(table().as_str()).await?;
        let Some(port) = port else {
            if patiently(|| terms_in_force(&wagering)).await? == all_seats() {
                set_terms(installer, console, &wagering, Vec::new()).await?;
            }
            return Ok(None);
        };
        let (terminal, name) = (floor.terminal.clone(), table());
        let listen = Some(SocketAddr::from((Ipv4Addr::LOCALHOST, port)));
        let settings = |seat: Seat| SeatSettings {
            sas: Some(SasSettings { listen, address: seat.get(), ..SasSettings::default() }),
            ..SeatSettings::default()
        };
        let place = |seat| Place { terminals: (&terminal).into(), table: table(), seat };
        let seats = || Seat::LAST.and_before();
        let settings = Settings { data, log_frames: false, seats: seats().map(settings).collect() };

        let is_new = patiently(|| terms_in_force(&wagering)).await? != all_seats();
        if is_new {
            patiently(|| send_home(&terminal, name.as_str(), Seat::FIRST)).await?;
        }
        let attendant = Attendant(floor.directory.clone());
        let mut sitter = Sitter { terminal: terminal.clone(), attendant, client: None };
        sitter.look().await?;
        let link = Link::start(settings, seats().map(place).collect()).await?;
        if is_new {
            set_terms(installer, console, &wagering, all_seats()).await.context("--sas")?;
        }
        link.ready().await;
        Ok(Some(Self { link, sitter }))
    }

    pub fn address(&self) -> Option<SocketAddr> {
        self.link.addresses.first().copied()
    }

    pub async fn failure(&mut self) -> anyhow::Error {
        tokio::select! {
            failure = self.link.failure() => failure.into(),
            Err(failure) = self.sitter.stay() => failure,
        }
    }
}

impl Sitter {
    async fn look(&mut self) -> Result<()> {
        if let Some(client) = &mut self.client {
            client.look().await?;
        }
        if self.client.as_ref().is_none_or(|client| !client.player.seated) {
            self.client =
                SeatClient::sit(&self.terminal, table().as_str(), Seat::FIRST).await?.ok();
        }
        Ok(())
    }

    /// The end of a cash-out frees the seat, and the next transfer needs somebody in it.
    async fn stay(&mut self) -> Result<()> {
        let mut errands = JoinSet::new();
        loop {
            sleep(GLANCE).await;
            self.look()
                .await
                .or_else(|error| if super::may_pass(&error) { Ok(()) } else { Err(error) })?;
            errands.try_join_next().transpose()?.transpose()?;
            let unpaid = self.client.as_ref().and_then(|client| client.player.handpays.first());
            if let Some(handpay) = unpaid.filter(|_| errands.is_empty()) {
                errands.spawn(self.attendant.clone().pay(
                    table().to_string(),
                    handpay.number,
                    true,
                ));
            }
        }
    }
}
