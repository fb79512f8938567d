//! libFuzzer on the target that `TARGET` names. `fuzz/run` builds and starts it.
#![no_main]

use std::{env, fs, path::Path, sync::LazyLock};

use boxman_fuzz::{TARGETS, Target};

static TARGET: LazyLock<&Target> = LazyLock::new(|| {
    let name = env::var("TARGET").unwrap_or_default();
    TARGETS.iter().find(|target| target.name == name).expect("TARGET to name a target")
});

libfuzzer_sys::fuzz_target!(
    init: {
        let corpus = env::var("CORPUS").expect("CORPUS to name a folder");
        for (number, seed) in (TARGET.seeds)().into_iter().enumerate() {
            fs::write(Path::new(&corpus).join(format!("seed-{number}")), seed).expect("a corpus");
        }
    },
    |bytes: &[u8]| (TARGET.check)(bytes)
);
