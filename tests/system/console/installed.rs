//! The console of a live floor, over TLS, and reports by a bundle.

use std::process::Command;

use super::PASSWORD;
use crate::{cluster::rig::Rig, support::process::boxman};

/// A browser at a live floor's console.
pub struct Curl<'a>(&'a Rig);

fn invitation(rig: &Rig) -> &str {
    rig.founding.split_once("\n  manager-1 ").unwrap().1.split_whitespace().next().unwrap()
}

impl<'a> Curl<'a> {
    /// Takes up the first manager's invitation, and also gives the answer to that.
    pub fn manager(rig: &'a Rig) -> (Self, String) {
        let path = invitation(rig).strip_prefix(&rig.config(".").console_origin()).unwrap();
        let form = [format!("password={PASSWORD}"), format!("again={PASSWORD}")];
        (Self(rig), Self(rig).fetch(path, &[&form[0], &form[1]]))
    }

    pub fn fetch(&self, path: &str, form: &[&str]) -> String {
        let (origin, mut curl) = (self.0.config(".").console_origin(), Command::new("curl"));
        curl.args([
            "--silent",
            "--include",
            "--noproxy",
            "*",
            "--header",
            &format!("Origin: {origin}"),
        ]);
        for (option, file) in
            [("--cacert", "tls/authority.pem"), ("--cookie", "jar"), ("--cookie-jar", "jar")]
        {
            curl.arg(option).arg(self.0.path(file));
        }
        curl.args(form.iter().flat_map(|field| ["--data-urlencode", field]));
        String::from_utf8_lossy(&curl.arg(origin + path).output().unwrap().stdout).into_owned()
    }

    /// The same, and then the page that it leads to.
    pub fn follow(&self, path: &str, form: &[&str]) -> String {
        let answer = self.fetch(path, form);
        let next = answer.lines().find_map(|line| line.strip_prefix("location: "));
        next.map(|next| self.fetch(next.trim(), &[])).unwrap_or(answer)
    }

    /// The field that a page's forms need.
    pub fn token(&self, path: &str) -> String {
        format!(
            "token={:.64}",
            self.fetch(path, &[]).split_once("name=\"token\" value=\"").unwrap().1
        )
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn a_live_floor_has_secure_cookies_enrols_a_seat_and_reports_to_its_bundles() {
    let mut rig = Rig::new(&[]).await;
    rig.start(".");
    rig.ready(".").await;
    let (manager, welcomed) = Curl::manager(&rig);
    for part in [
        "set-cookie: __Host-boxman-session=",
        "SameSite=Strict; Secure",
        "strict-transport-security",
    ] {
        assert!(welcomed.contains(part), "{welcomed}");
    }
    let table = manager.fetch("/tables/table-1", &[]);
    assert!(table.contains("Software dice") && !table.contains("play money"), "{table}");
    let token = manager.token("/tables/table-1");
    let bundle = manager.fetch("/tables/table-1/enrol-screen", &[&token, "seat=3"]);
    assert!(bundle.contains("attachment; filename=") && bundle.contains("BEGIN CERTIFICATE"));
    let bundle = manager.fetch("/tables/table-1/enrol-acceptor", &[&token, "seat=3"]);
    assert!(bundle.contains("table-1-acceptor-3/link.toml") && bundle.contains("[seat.validator]"));

    let report = |bundle: &str| {
        let config = rig.path(bundle).join("boxman.toml");
        boxman(&[&"report", &"events", &"--format", &"json", &"--config", &config])
    };
    for events in ["admin", "observer"].map(report) {
        assert_eq!(events.json()["mode"], "live");
        assert!(events.out.contains("the screen of seat 3 at table-1"), "{}", events.out);
    }
    assert!(report(".").errors.contains("neither an administrator's bundle nor an observer's"));
    assert!(!rig.log(".").contains(invitation(&rig).rsplit('/').next().unwrap()));
}
