//! Compiles the .proto files with protox, so that a build needs no protoc.

use std::{env, error::Error, fs, path::PathBuf};

use prost::Message;

const PUBLIC: [&str; 5] = [
    "boxman/v1/cluster.proto",
    "boxman/v1/terminal.proto",
    "boxman/v1/dice.proto",
    "boxman/v1/cage.proto",
    "boxman/v1/floor.proto",
];

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=boxman");
    let out = PathBuf::from(env::var("OUT_DIR")?);
    fs::write(out.join("descriptors.bin"), protox::compile(PUBLIC, ["."])?.encode_to_vec())?;

    let all = protox::compile(PUBLIC.into_iter().chain(["boxman/cache/cache.proto"]), ["."])?;
    tonic_prost_build::configure().bytes(".").btree_map(".").compile_fds(all)?;
    Ok(())
}
