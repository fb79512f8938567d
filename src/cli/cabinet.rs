//! `boxman cabinet`

use std::io::Write;

use anyhow::{Result, anyhow};
use boxman_engine::Seat;
use boxman_proto::{
    Wire,
    v1::{self, registry_client::RegistryClient},
};
use clap::Subcommand;

use super::{Bundle, Out, Verdict};
use crate::install::{Role, input::load_rules};

#[derive(Subcommand)]
pub(super) enum Command {
    /// Add a cabinet to a running floor, with the administrator's bundle
    Add {
        #[command(flatten)]
        bundle: Bundle,
        /// Its logs will be table-NUMBER and dome-NUMBER
        number: u32,
        /// A built-in game or a rule file
        #[arg(long, value_name = "NAME", default_value = "bubble")]
        rules: String,
        #[arg(long, value_name = "N", default_value = "8")]
        seats: Seat,
    },
}

pub(super) async fn run(Command::Add { bundle, number, rules, seats }: Command) -> Result<Verdict> {
    let request = v1::AddCabinetRequest {
        number,
        seats: seats.to_wire(),
        rules: load_rules(&rules, None)?.source().to_owned(),
    };
    let mut registry = RegistryClient::new(
        bundle.load_as(Role::Admin)?.peers(Role::Admin).await?.role(Role::Floor),
    );
    let added = registry
        .add_cabinet(request)
        .await
        .map_err(|status| anyhow!("{}", status.message()))?
        .into_inner()
        .added;
    if added {
        writeln!(Out, "Added table-{number} and dome-{number}.")?;
    } else {
        writeln!(Out, "The floor has cabinet {number} already, and it stays as it is.")?;
    }
    Ok(Verdict::fine_if(added))
}
