//! Where a device is, and opening that for one owner alone.

use std::{
    fmt,
    fs::{self, File, TryLockError},
    io,
    path::{Path, PathBuf},
    time::Duration,
};

use tokio::{
    io::{AsyncRead, AsyncWrite},
    net::TcpStream,
    time::timeout,
};
use tokio_serial::{
    ClearBuffer, DataBits, FlowControl, Parity, SerialPort, SerialPortBuilderExt, SerialStream,
};

use crate::Wiring;

const CONNECT_TIME: Duration = Duration::from_secs(2);

pub trait Port: AsyncRead + AsyncWrite + Send + Sync + Unpin {
    /// Throws away what has not gone yet. Closing would otherwise wait for it.
    fn discard(&self) {}
}

impl Port for TcpStream {}

impl Port for SerialStream {
    fn discard(&self) {
        let _ = self.clear(ClearBuffer::All);
    }
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Route {
    /// The path is followed anew at each opening, so a link such as `/dev/serial/by-id/...` finds
    /// an adapter that has come back under another name.
    Serial(PathBuf, Wiring),
    Tcp(String),
}

impl Route {
    /// From the three settings that any device has.
    pub fn new(
        serial: Option<&Path>,
        baud: Option<u32>,
        tcp: Option<&str>,
        usual: Wiring,
    ) -> Result<Self, String> {
        let has_port = |address: &str| {
            address.rsplit_once(':').is_some_and(|(_, port)| port.parse::<u16>().is_ok())
        };
        match (serial, baud, tcp) {
            (Some(_), Some(..9600), None) => Err("`baud` must be at least 9600".into()),
            (Some(path), baud, None) => {
                Ok(Self::Serial(path.into(), Wiring { baud: baud.unwrap_or(usual.baud), ..usual }))
            }
            (None, None, Some(address)) if has_port(address) => Ok(Self::Tcp(address.into())),
            (None, None, Some(address)) => Err(format!("{address:?} is not HOST:PORT")),
            (None, Some(_), Some(_)) => Err("`baud` goes with `serial`, not `tcp`".into()),
            _ => Err("give either `serial` or `tcp`".into()),
        }
    }

    /// An error says what to try.
    pub async fn open(&self) -> io::Result<Box<dyn Port>> {
        let opened: io::Result<Box<dyn Port>> = match self {
            Self::Serial(path, wiring) => open_serial(path, *wiring).map(|it| Box::new(it) as _),
            Self::Tcp(address) => connect(address).await.map(|it| Box::new(it) as _),
        };
        opened.map_err(|error| {
            let why = match (self, error.kind()) {
                (Self::Tcp(_), _) => format!("{error}; check the address, and that it is on"),
                (_, io::ErrorKind::NotFound) => {
                    "there is no such port; plug its adapter in, and look in /dev/serial/by-id"
                        .into()
                }
                (_, io::ErrorKind::PermissionDenied) => {
                    "this user may not open it; add the user to the group dialout".into()
                }
                (_, io::ErrorKind::ResourceBusy) => {
                    "it is in use; stop whatever has it open, such as another boxman".into()
                }
                _ => format!("{error}; check that it is a serial port"),
            };
            io::Error::new(error.kind(), format!("{self}: {why}"))
        })
    }
}

impl fmt::Display for Route {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Serial(path, _) => path.display().fmt(f),
            Self::Tcp(address) => address.fmt(f),
        }
    }
}

async fn connect(address: &str) -> io::Result<TcpStream> {
    let stream = timeout(CONNECT_TIME, TcpStream::connect(address)).await??;
    stream.set_nodelay(true).map(|()| stream)
}

fn open_serial(path: &Path, wiring: Wiring) -> io::Result<SerialStream> {
    let path = fs::canonicalize(path)?;
    let usual = tokio_serial::new(path.to_string_lossy(), wiring.baud)
        .flow_control(if wiring.has_xon_xoff { FlowControl::Software } else { FlowControl::None });
    // A pty has neither parity nor seven bits. The kernel's own exclusive mode would outlive a
    // killed process there and bar its successor, so the lock alone keeps others out.
    let (settings, _claim) = if path.starts_with("/dev/pts") {
        (usual.exclusive(false), Some(claim(&path)?))
    } else {
        let bits = if wiring.has_seven_bits { DataBits::Seven } else { DataBits::Eight };
        let parity = if wiring.has_even_parity { Parity::Even } else { Parity::None };
        (usual.data_bits(bits).parity(parity).exclusive(true), None)
    };
    let port = settings.open_native_async().map_err(|error| match error.kind {
        tokio_serial::ErrorKind::NoDevice if path.exists() => io::ErrorKind::ResourceBusy.into(),
        _ => io::Error::from(error),
    })?;
    port.discard();
    Ok(port)
}

/// Finds that nobody has a lock, and keeps a shared one until the port has taken its own.
fn claim(pty: &Path) -> io::Result<File> {
    use std::os::unix::fs::OpenOptionsExt;
    // Or it could become this process's controlling terminal.
    let flags = rustix::fs::OFlags::NOCTTY.bits().cast_signed();
    let file = File::options().read(true).custom_flags(flags).open(pty)?;
    match file.try_lock().and_then(|()| file.try_lock_shared()) {
        Ok(()) => Ok(file),
        Err(TryLockError::WouldBlock) => Err(io::ErrorKind::ResourceBusy.into()),
        Err(TryLockError::Error(error)) => Err(error),
    }
}
