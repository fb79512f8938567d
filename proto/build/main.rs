//! Compiles the .proto files with protox, so that a build needs no protoc.

mod shapes;

use std::{env, error::Error, fs, io, path::PathBuf};

use prost::Message;

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=boxman");
    let (out, public) = (PathBuf::from(env::var("OUT_DIR")?), files("boxman/v1")?);
    let schema = protox::compile(&public, ["."])?;
    fs::write(out.join("descriptors.bin"), schema.encode_to_vec())?;
    fs::write(out.join("shapes.rs"), shapes::macros(&schema))?;

    let all = protox::compile([public, files("boxman/cache")?].concat(), ["."])?;
    let has_grpc = env::var_os("CARGO_FEATURE_GRPC").is_some();
    tonic_prost_build::configure()
        .build_client(has_grpc)
        .build_server(has_grpc)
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
