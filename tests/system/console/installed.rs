//! The console of a live floor, over TLS, and reports by a bundle.

use std::process::Command;

use super::PASSWORD;
use crate::{cluster::rig::Rig, support::process::boxman};

#[tokio::test(flavor = "multi_thread")]
async fn a_live_floor_has_secure_cookies_enrols_a_seat_and_reports_to_its_bundles() {
    let mut rig = Rig::new(&[]).await;
    rig.start(".");
    rig.ready(".").await;
    let link =
        rig.founding.split_once("\n  manager-1 ").unwrap().1.split_whitespace().next().unwrap();
    let origin = rig.config(".").console_origin();
    let fetch = |address: &str, form: &[&str]| {
        let mut curl = Command::new("curl");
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
            curl.arg(option).arg(rig.path(file));
        }
        curl.args(form.iter().flat_map(|field| ["--data-urlencode", field]));
        String::from_utf8_lossy(&curl.arg(address).output().unwrap().stdout).into_owned()
    };

    let welcomed = fetch(link, &[&format!("password={PASSWORD}"), &format!("again={PASSWORD}")]);
    for part in [
        "set-cookie: __Host-boxman-session=",
        "SameSite=Strict; Secure",
        "strict-transport-security",
    ] {
        assert!(welcomed.contains(part), "{welcomed}");
    }
    let table = fetch(&format!("{origin}/tables/table-1"), &[]);
    assert!(table.contains("Software dice") && !table.contains("play money"), "{table}");
    let token = format!("token={:.64}", table.split_once("name=\"token\" value=\"").unwrap().1);
    let bundle = fetch(&format!("{origin}/tables/table-1/enrol-screen"), &[&token, "seat=3"]);
    assert!(bundle.contains("attachment; filename=") && bundle.contains("BEGIN CERTIFICATE"));

    let report = |bundle: &str| {
        let config = rig.path(bundle).join("boxman.toml");
        boxman(&[&"report", &"events", &"--format", &"json", &"--config", &config])
    };
    for events in ["admin", "observer"].map(report) {
        assert_eq!(events.json()["mode"], "live");
        assert!(events.out.contains("the screen of seat 3 at table-1"), "{}", events.out);
    }
    assert!(report(".").errors.contains("neither an administrator's bundle nor an observer's"));
    assert!(!rig.log(".").contains(link.rsplit('/').next().unwrap()));
}
