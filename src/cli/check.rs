//! `boxman check`

use std::{io::Write, time::Duration};

use anyhow::{Result, bail, ensure};
use boxman_engine::LogName;
use boxman_ledger::{all_partitions, jetstream::Replicas};
use time::OffsetDateTime;

use super::{Bundle, Out, Verdict};
use crate::install::{Config, NatsVersion, OUTDATED_NATS, Role};

const RENEW_WITHIN_DAYS: i64 = 30;
const MOST_CLOCK_DIFFERENCE: Duration = Duration::from_secs(2);
/// On a busy floor a good replica is often a commit behind, so one look is not enough.
const REPLICA_LOOKS: usize = 10;
const BETWEEN_LOOKS: Duration = Duration::from_millis(300);

pub(super) async fn run(bundle: &Bundle) -> Result<Verdict> {
    let config = bundle.load()?;
    let mut results = vec![(
        "configuration".to_owned(),
        config.cabinets().map(|_| format!("{} host {}", config.mode(), config.host)),
    )];
    for &role in &config.roles {
        results.push((format!("{role} certificate and keys"), certificate(&config, role)));
        if let Some(nats) = &config.nats {
            results.push((
                format!("NATS and clock as {role}"),
                cluster(&config, role, nats.replicas).await,
            ));
        }
    }
    let mut warnings = Vec::new();
    if let (Some(nats), Some(&role)) = (&config.nats, config.roles.first()) {
        results.push(("replicas".to_owned(), current_replicas(&config, role, nats.replicas).await));
        for (server, found) in config.nats_versions(role).await {
            let what = format!("NATS node {server}");
            match found {
                Ok(NatsVersion { version, is_outdated: true }) => {
                    warnings.push(format!("{what}: nats-server {version}: {OUTDATED_NATS}"));
                }
                found => {
                    results.push((what, found.map(|it| format!("nats-server {}", it.version))))
                }
            }
        }
    }
    for (what, result) in &results {
        match result {
            Ok(detail) => writeln!(Out, "ok      {what}: {detail}")?,
            Err(error) => writeln!(Out, "FAILED  {what}: {error:#}")?,
        }
    }
    warnings.iter().try_for_each(|warning| writeln!(Out, "WARNING {warning}"))?;
    if config.nats.is_some() {
        writeln!(
            Out,
            "A client cannot see `sync_interval: always`. Check that each nats.conf still has it."
        )?;
    }
    Ok(Verdict::fine_if(results.iter().all(|(_, result)| result.is_ok())))
}

fn certificate(config: &Config, role: Role) -> Result<String> {
    let left = config.check_role(role)?.expires - OffsetDateTime::now_utc().unix_timestamp();
    // Rounded up, or a new certificate would lose a day in its first second.
    let days = (left + 86_399) / 86_400;
    ensure!(days > RENEW_WITHIN_DAYS, "it expires in {days} days; run `boxman certificate renew`");
    Ok(format!("good for {days} more days"))
}

async fn cluster(config: &Config, role: Role, replicas: usize) -> Result<String> {
    let cluster = config.cluster(role).await?;
    cluster.check(&all_partitions(), replicas).await?;
    let difference = cluster.clock_difference(&LogName::floor()).await?;
    ensure!(
        difference <= MOST_CLOCK_DIFFERENCE,
        "this clock is {difference:.1?} from NATS's; set both by NTP"
    );
    Ok(format!(
        "nats-server {}, {replicas} replicas, clocks within {} ms",
        cluster.client().server_info().version,
        difference.as_millis() + 1
    ))
}

async fn current_replicas(config: &Config, role: Role, wanted: usize) -> Result<String> {
    let cluster = config.cluster(role).await?;
    let mut short = cluster.replicas().await;
    for _ in 0..REPLICA_LOOKS {
        let mut now = cluster.replicas().await;
        now.retain(|it| it.current < wanted && short.iter().any(|was| was.stream == it.stream));
        short = now;
        if short.is_empty() {
            return Ok(format!(
                "every stream and the lease bucket have {wanted} of {wanted} current"
            ));
        }
        tokio::time::sleep(BETWEEN_LOOKS).await;
    }
    let lines = short.iter().map(|Replicas { stream, current, behind }| {
        let behind: String =
            behind.iter().map(|node| format!("; {node} is down or behind")).collect();
        format!("\n          {stream} has {current} of {wanted} current{behind}")
    });
    bail!("stop no other NATS node until these have caught up:{}", lines.collect::<String>())
}
