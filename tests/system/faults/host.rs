//! What these tests ask of the machine: root, some programs, and disks of their own.

use std::{
    ffi::OsStr,
    fs::{self, File},
    io::{self, Write},
    os::unix::fs::MetadataExt,
    path::{Path, PathBuf},
    process::Command,
};

use tempfile::TempDir;
use tokio::sync::{RwLock, RwLockReadGuard};

const LOOP_MAJOR: u32 = 7;

/// A new mount namespace copies every mount, and its copy would keep a disk from being unmounted.
pub static MOUNTS: RwLock<()> = RwLock::const_new(());

pub fn try_run(program: &str, arguments: &[&dyn AsRef<OsStr>]) -> Result<(), String> {
    let output = Command::new(program).args(arguments).output();
    let output = output.map_err(|error| format!("{program}: {error}"))?;
    if output.status.success() {
        return Ok(());
    }
    Err(format!("{program}: {}", String::from_utf8_lossy(&output.stderr).trim()))
}

pub fn run(program: &str, arguments: &[&dyn AsRef<OsStr>]) {
    try_run(program, arguments).unwrap();
}

/// Gives what a test needs, or says past the harness's capture that the test has not run.
pub fn needing<T>(what: &str, attempt: impl FnOnce() -> Result<T, String>) -> Option<T> {
    let is_root = rustix::process::geteuid().is_root();
    let got = if is_root { attempt() } else { Err("this is not root".into()) };
    let test = std::thread::current().name().unwrap_or_default().to_owned();
    got.map_err(|why| writeln!(io::stderr(), "\nNOT RUN: {test} needs root and {what} ({why})"))
        .ok()
}

/// A new ext4 file system in an image. The image is on a tmpfs, which can be filled to fail its writes.
pub struct Disk {
    folder: TempDir,
    _mounts: RwLockReadGuard<'static, ()>,
}

impl Disk {
    const BYTES: u64 = 64 << 20;

    pub async fn new() -> Option<Self> {
        let _mounts = MOUNTS.read().await;
        needing("loop mounts, e2fsprogs and xfsprogs", || {
            let disk = Self { folder: TempDir::new().unwrap(), _mounts };
            [disk.backing(), disk.root()].iter().for_each(|path| fs::create_dir(path).unwrap());
            try_run("xfs_io", &[&"-V"])?;
            try_run("mount", &[&"-t", &"tmpfs", &"-o", &"size=80m", &"tmpfs", &disk.backing()])?;
            File::create(disk.image()).unwrap().set_len(Self::BYTES).unwrap();
            try_run("mkfs.ext4", &[&"-q", &"-m", &"0", &"-b", &"4096", &disk.image()])?;
            try_run("fallocate", &[&"-l", &Self::BYTES.to_string(), &disk.image()])?;
            disk.mount().map(|()| disk)
        })
    }

    fn backing(&self) -> PathBuf {
        self.folder.path().join("backing")
    }

    fn image(&self) -> PathBuf {
        self.backing().join("image")
    }

    fn root(&self) -> PathBuf {
        self.folder.path().join("disk")
    }

    pub fn data(&self) -> PathBuf {
        self.root().join("data")
    }

    fn mount(&self) -> Result<(), String> {
        try_run("mount", &[&"-o", &"loop", &self.image(), &self.root()])
    }

    /// Shutting down or filling any other file system would be a disaster.
    fn own_root(&self) -> PathBuf {
        let device = |path: &Path| path.metadata().unwrap().dev();
        let own = device(&self.root());
        assert!(own != device(self.folder.path()) && rustix::fs::major(own) == LOOP_MAJOR);
        self.root()
    }

    /// Loses whatever has not been synced, and shows that it does.
    pub fn cut_power(&self) {
        let canary = self.root().join(format!("canary-{}", fastrand::u64(..)));
        fs::write(&canary, "never synced").unwrap();
        run("xfs_io", &[&"-x", &"-c", &"shutdown", &self.own_root()]);
        run("umount", &[&self.root()]);
        self.mount().unwrap();
        assert_eq!(fs::read(canary).unwrap_or_default(), b"", "the power cut lost nothing");
    }

    /// Gives the file to remove in order to make room.
    pub fn fill(&self) -> PathBuf {
        ballast(&self.own_root())
    }

    /// From now on the device fails each write to a block that was free, which the writer learns
    /// only at its sync.
    pub fn fail_writes(&self) {
        run("fstrim", &[&self.own_root()]);
        ballast(&self.backing());
    }

    /// It is mounted again, because ext4 goes read-only if a write of its own was among those that failed.
    pub fn mend(&self) {
        fs::remove_file(self.backing().join("ballast")).unwrap();
        run("umount", &[&self.own_root()]);
        self.mount().unwrap();
    }
}

impl Drop for Disk {
    fn drop(&mut self) {
        for mount in [self.root(), self.backing()] {
            let _ = try_run("umount", &[&"--lazy", &mount]);
        }
    }
}

fn ballast(folder: &Path) -> PathBuf {
    let path = folder.join("ballast");
    let mut file = File::create(&path).unwrap();
    let error = loop {
        if let Err(error) = file.write_all(&[1; 8192]) {
            break error;
        }
    };
    assert_eq!(error.kind(), io::ErrorKind::StorageFull);
    path
}
