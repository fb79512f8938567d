use std::{fs, path::Path, time::Duration};

use tempfile::TempDir;

use super::*;

fn row(key: &str, text: &str) -> (String, Vec<u8>) {
    (key.into(), text.to_owned().encode_to_vec())
}

fn text(home: &CacheHome, key: &str) -> Option<String> {
    home.current().get(key)
}

fn files(folder: &Path) -> usize {
    fs::read_dir(folder).unwrap().count()
}

#[test]
fn a_scan_gives_each_row_of_its_range_once_in_either_order() {
    let folder = TempDir::new().unwrap();
    let cache = CacheHome::open(folder.path()).current();
    let numbers = || (0..1000).map(|number| format!("{number:04}"));
    for prefix in ["a", "b", "c"] {
        cache.put(numbers().map(|number| row(&format!("{prefix}/{number}"), &number)));
    }
    let scan = |order| Vec::<String>::from_iter(cache.scan("b/", "0100"..="0899", order));
    let mut wanted = Vec::from_iter(numbers().skip(100).take(800));
    assert_eq!(scan(Order::Rising), wanted);
    wanted.reverse();
    assert_eq!(scan(Order::Falling), wanted);

    cache.remove_all("b/");
    assert_eq!((scan(Order::Rising), cache.get("c/0000")), (vec![], Some("0000".to_owned())));
}

#[test]
fn a_large_snapshot_has_one_file_however_often_it_changes_and_after_a_crash() {
    let folder = TempDir::new().unwrap();
    let (home, large) = (CacheHome::open(folder.path()), folder.path().join("large"));
    for letter in ["a", "b", "c"] {
        home.current().put([row("log/cage", &letter.repeat(100_000)), row("log/small", letter)]);
        home.current().flush();
        assert_eq!(files(&large), 1);
    }
    home.close();
    fs::write(large.join("00"), "left by a crash").unwrap();

    let home = CacheHome::open(folder.path());
    assert_eq!((text(&home, "log/cage"), files(&large)), (Some("c".repeat(100_000)), 1));
    assert_eq!(text(&home, "log/small").unwrap(), "c");
}

#[tokio::test(start_paused = true)]
async fn damage_that_nobody_asks_for_is_found_and_the_cache_is_replaced_but_not_at_every_turn() {
    let folder = TempDir::new().unwrap();
    let home = CacheHome::open(folder.path());
    home.current().put([row("a", "whole"), row("b", "to be damaged")]);
    home.close();
    let file = folder.path().join("history.sqlite");
    while folder.path().join("history.sqlite-wal").exists() {
        std::thread::sleep(Duration::from_millis(5));
    }
    let mut bytes = fs::read(&file).unwrap();
    let at = bytes.windows(7).position(|window| window == b"damaged").unwrap();
    bytes[at] ^= 1;
    fs::write(&file, bytes).unwrap();

    let home = CacheHome::open(folder.path());
    let failed = home.current();
    while failed.is_sound() {
        std::thread::sleep(Duration::from_millis(5));
    }
    home.renew().await;
    home.current().put([row("log/c", &"c".repeat(100_000))]);
    assert_eq!((text(&home, "a"), text(&home, "log/c").is_some()), (None, true));
    assert!(!failed.is_sound());

    fs::remove_dir_all(folder.path().join("large")).unwrap();
    assert_eq!(text(&home, "log/c"), None);
    for (seconds, is_renewed) in [(9, false), (1, true)] {
        tokio::time::advance(Duration::from_secs(seconds)).await;
        home.renew().await;
        assert_eq!(home.current().is_sound(), is_renewed);
    }
}

#[test]
fn release_1s_snapshots_and_indexes_are_taken_over_and_its_books_are_dropped() {
    let folder = TempDir::new().unwrap();
    let keys = ["log/a", "partition/p", "landmark/a/0", "foothold/a/1", "books/head"];
    let old = sled::open(folder.path().join("sled")).unwrap();
    for (key, value) in keys.map(|key| row(key, key)) {
        old.insert(&key, [checksum(&key, &value).as_slice(), &value].concat()).unwrap();
    }
    old.flush().unwrap();
    drop(old);

    let home = CacheHome::open(folder.path());
    for key in keys {
        assert_eq!(text(&home, key), (key != "books/head").then(|| key.to_owned()));
    }
    assert!(!folder.path().join("sled").exists());
}
