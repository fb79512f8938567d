//! `boxman serve`

use anyhow::{Result, ensure};
use boxman_wagering::Pace;
use tokio::signal::unix::{SignalKind, signal};
use tokio_util::sync::CancellationToken;

use super::{Bundle, Verdict};
use crate::{
    host::node::{Node, Status},
    install::{Role, operations_port},
};

#[derive(clap::Args)]
pub(super) struct Args {
    #[command(flatten)]
    bundle: Bundle,
    /// Run only these of the host's roles
    #[arg(long = "role", value_name = "R", value_delimiter = ',')]
    roles: Vec<Role>,
    /// For `demo --nats --rolls`: no table rolls unless somebody presses Roll.
    #[arg(long, hide = true)]
    driven: bool,
}

pub(super) async fn run(args: Args) -> Result<Verdict> {
    let (mut interrupt, mut terminate) =
        (signal(SignalKind::interrupt())?, signal(SignalKind::terminate())?);
    let mut config = args.bundle.load()?;
    args.roles.iter().try_for_each(|&role| config.require(role))?;
    let roles: Vec<_> = config
        .roles
        .iter()
        .copied()
        .filter(|role| args.roles.is_empty() || args.roles.contains(role))
        .collect();
    ensure!(
        !roles.is_empty() && roles.iter().all(|role| Role::SERVICES.contains(role)),
        "this bundle has nothing to serve"
    );
    ensure!(config.demo || !args.driven, "a live floor keeps the timers of its rules");
    ensure!(
        config.nats.is_some() || roles == config.roles,
        "without [nats], one process has to run every role"
    );
    let port = operations_port(config.port, (roles != config.roles).then_some(roles[0]));
    config.roles = roles;
    config.roles.iter().try_for_each(|&role| config.check_role(role).map(drop))?;

    let (status, stop) = (Status::default(), CancellationToken::new());
    config.roles.iter().for_each(|role| status.set(role, Some("starting")));
    let operations = status.clone().serve(&config, port).await?;
    let pace = if args.driven { Pace::Driven } else { Pace::Casino };
    let node = Node { config, status, pace, stop: stop.clone() };
    let signalled = async {
        tokio::select! { _ = interrupt.recv() => {}, _ = terminate.recv() => {} }
        tracing::info!("stopping");
        stop.cancel();
        std::future::pending().await
    };
    tokio::select! {
        result = node.run() => result?,
        result = operations => result?,
        () = signalled => {}
    }
    Ok(Verdict::Fine)
}
