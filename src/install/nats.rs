//! A NATS node's configuration, with a user for each role that can write only what is its own.

use boxman_ledger::jetstream::{publishes_of, reads};

use crate::net::{Caller, Role};

pub const PRESENCE: &str = "boxman.presence";

/// What a role may publish, and what it may subscribe to.
fn permissions(role: Role) -> (Vec<String>, Vec<String>) {
    let (read_requests, committed) = reads();
    let mut publish = Vec::from(read_requests.map(String::from));
    let mut subscribe = vec![format!("_INBOX.{role}.>"), committed.to_owned()];
    match role {
        Role::Terminal => {}
        Role::Observer => subscribe.push("boxman.events.>".into()),
        // Making streams, importing a floor and trimming. Not even this user can delete or change a stream.
        Role::Admin => publish.extend(
            [
                "$JS.API.INFO",
                "$JS.API.STREAM.CREATE.*",
                "$JS.API.STREAM.PURGE.*",
                "boxman.journal.*",
                "boxman.notes.>",
            ]
            .map(String::from),
        ),
        _ => publish.extend(role.posts().iter().flat_map(publishes_of)),
    }
    if role == Role::Wagering {
        publish.extend(["boxman.events.>", PRESENCE].map(String::from));
        subscribe.push(PRESENCE.into());
    }
    (publish, subscribe)
}

pub(super) struct Node<'a> {
    pub name: &'a str,
    pub listen: String,
    /// For a node that is not alone: where it takes routes, every node's, and their shared password.
    pub routes: Option<(String, &'a [String], &'a str)>,
}

impl Node<'_> {
    pub fn configuration(&self) -> String {
        let Self { name, listen, routes } = self;
        let users: String =
            Role::SERVICES.into_iter().chain([Role::Admin, Role::Observer]).map(user).collect();
        let files = "cert_file: \"tls/nats.pem\", key_file: \"tls/nats.pem\", ca_file: \"tls/authority.pem\"";
        let cluster = routes.as_ref().map_or_else(String::new, |(listen, routes, password)| {
            let routes: String = routes.iter().map(|route| format!("    \"nats-route://route:{password}@{route}\"\n")).collect();
            format!(
                "\n# Every role has a certificate from the same authority, so a route needs a password too.\n\
                 cluster {{\n  name: boxman\n  listen: \"{listen}\"\n  authorization {{ user: route, password: \"{password}\" }}\n  \
                 tls {{ {files} }}\n  routes: [\n{routes}  ]\n}}\n"
            )
        });
        format!(
            "# Start nats-server in this folder: nats-server -c nats.conf\n\
             server_name: \"{name}\"\nlisten: \"{listen}\"\n\n\
             jetstream {{\n  store_dir: \"data\"\n  \
             # Without this, a power cut loses messages that were acknowledged.\n  sync_interval: always\n}}\n\n\
             # A client is the user that its certificate names.\n\
             tls {{ {files}, verify_and_map: true }}\n{cluster}\n\
             authorization {{\n  users: [\n{users}  ]\n}}\n"
        )
    }
}

fn user(role: Role) -> String {
    let (publish, subscribe) = permissions(role);
    let list = |subjects: Vec<String>| {
        subjects.iter().map(|subject| format!("        \"{subject}\"\n")).collect::<String>()
    };
    format!(
        "    {{ user: \"{}\", permissions: {{\n      publish: [\n{}      ]\n      subscribe: [\n{}      ]\n    }} }}\n",
        Caller::Role(role).name(),
        list(publish),
        list(subscribe)
    )
}
