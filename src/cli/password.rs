//! Asking for a login's password: unseen at a terminal, or else as a line of standard input.

use std::io::{self, IsTerminal};

use anyhow::{Context, Result};
use boxman_engine::LogName;
use boxman_proto::v1::upgrade_request::Person;

pub(super) fn ask(login: &LogName) -> Result<Person> {
    let password = if io::stdin().is_terminal() {
        let terminal = console::Term::stderr();
        terminal.write_str(&format!("Password of {login}: "))?;
        terminal.read_secure_line()?
    } else {
        let line = io::stdin().lines().next();
        line.with_context(|| format!("give the password of {login} as a line of standard input"))??
    };
    Ok(Person { login: login.to_string(), password })
}
