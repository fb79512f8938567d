//! Compiles the .proto files with protox, so that a build needs no protoc.

use std::{env, error::Error, fs, io, path::PathBuf};

use prost::Message;

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=boxman");
    let (out, public) = (PathBuf::from(env::var("OUT_DIR")?), files("boxman/v1")?);
    fs::write(out.join("descriptors.bin"), protox::compile(&public, ["."])?.encode_to_vec())?;

    let all = protox::compile([public, files("boxman/cache")?].concat(), ["."])?;
    tonic_prost_build::configure()
        .codec_path("crate::codec::Compact")
        .bytes(".")
        .btree_map(".")
        .compile_fds(all)?;
    Ok(())
}

fn files(folder: &str) -> io::Result<Vec<PathBuf>> {
    let mut files =
        fs::read_dir(folder)?.map(|file| Ok(file?.path())).collect::<io::Result<Vec<_>>>()?;
    files.retain(|file| file.extension().is_some_and(|extension| extension == "proto"));
    files.sort();
    Ok(files)
}
