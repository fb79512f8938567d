//! Changes to a floor that is installed: cabinets, keys and certificates.

use std::{io::Write, path::PathBuf};

use anyhow::{Context, Result, anyhow};
use boxman_engine::Seat;
use boxman_proto::{
    Wire,
    v1::{self, registry_client::RegistryClient},
};
use clap::Subcommand;

use super::{Bundle, Out, Verdict};
use crate::install::{Authority, Role, input::load_rules};

#[derive(Subcommand)]
pub(super) enum Cabinet {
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

#[derive(Subcommand)]
pub(super) enum Key {
    /// Give a role a new signing key, on one of its own hosts
    Rotate {
        #[command(flatten)]
        bundle: Bundle,
        role: Role,
    },
}

#[derive(Subcommand)]
pub(super) enum Certificate {
    /// Issue the certificates of some bundles again, with the administrator's bundle
    Renew {
        #[command(flatten)]
        bundle: Bundle,
        #[arg(required = true)]
        bundles: Vec<PathBuf>,
    },
}

pub(super) async fn cabinet(
    Cabinet::Add { bundle, number, rules, seats }: Cabinet,
) -> Result<Verdict> {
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

pub(super) fn key(Key::Rotate { bundle, role }: Key) -> Result<Verdict> {
    let (keys, kind) = (
        bundle.load_as(role)?.keys(),
        role.kind().with_context(|| format!("the {role} role signs nothing"))?,
    );
    writeln!(Out, "The new {role} key is {:?}.", keys.rotate(kind)?)?;
    writeln!(
        Out,
        "Copy {} to the role's other hosts, and then restart them one at a time.",
        keys.key_file(kind).display()
    )?;
    Ok(Verdict::Fine)
}

pub(super) fn certificate(Certificate::Renew { bundle, bundles }: Certificate) -> Result<Verdict> {
    let authority = Authority::load(&bundle.load_as(Role::Admin)?.tls())?;
    for bundle in bundles {
        for renewed in authority.renew(&bundle.join("tls"))? {
            writeln!(Out, "Renewed {}", renewed.file.display())?;
        }
    }
    Ok(Verdict::Fine)
}
