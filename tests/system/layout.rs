//! Imports go the one way that docs/architecture.md draws.

use std::{
    collections::BTreeSet,
    fs,
    path::{Path, PathBuf},
    process::Command,
};

use crate::support::in_repository;

fn files(path: &Path) -> Vec<PathBuf> {
    match path.read_dir() {
        Ok(names) => names.flat_map(|name| files(&name.unwrap().path())).collect(),
        Err(_) => vec![path.to_owned()],
    }
}

/// Everything that a package is built with, itself included.
fn needs(package: &str) -> BTreeSet<String> {
    let mut cargo = Command::new(env!("CARGO"));
    cargo.args(["tree", "--locked", "--edges", "normal", "--prefix", "none", "-p", package]);
    let output = cargo.current_dir(in_repository("")).output().unwrap();
    assert!(output.status.success(), "{output:?}");
    let tree = String::from_utf8(output.stdout).unwrap();
    tree.lines().map(|line| line.split(' ').next().unwrap().to_owned()).collect()
}

fn packages(folder: &str) -> BTreeSet<String> {
    let names = in_repository(folder).read_dir().unwrap();
    names.map(|name| format!("boxman-{}", name.unwrap().file_name().display())).collect()
}

#[test]
fn no_part_of_the_binary_imports_one_above_it() {
    let layers = ["cli", "tools", "host", "install"];
    for (depth, layer) in layers.iter().enumerate() {
        for file in files(&in_repository("src").join(layer)) {
            let source = fs::read_to_string(&file).unwrap();
            let paths = source.split("crate::").skip(1).flat_map(|rest| rest.split(';').next());
            let mut words = paths.flat_map(|path| path.split([' ', '{', '\n', ',']));
            let is_above = |word: &&str| {
                layers[..depth].iter().any(|above| word.starts_with(&format!("{above}::")))
            };
            assert_eq!(words.find(is_above), None, "{}", file.display());
        }
    }
}

#[test]
fn no_library_or_service_is_built_with_another_service() {
    let services = packages("services");
    for package in packages("crates").union(&services) {
        let needed = needs(package);
        assert_eq!(
            needed.intersection(&services).find(|other| *other != package),
            None,
            "{package}"
        );
    }
}

#[test]
fn the_audit_needs_only_the_engine_the_records_and_the_tree() {
    let needed = needs("boxman-audit");
    let own = Vec::from_iter(needed.iter().filter(|name| name.starts_with("boxman")));
    assert_eq!(own, ["boxman-audit", "boxman-engine", "boxman-proto", "boxman-tlog"]);
    for heavy in ["tokio", "tonic", "sled", "async-nats", "getrandom"] {
        assert!(!needed.contains(heavy), "{heavy}");
    }
}
