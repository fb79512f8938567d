//! One end of a SAS line: a serial port, a pty, or any stream.

use std::{
    fs,
    io::{self, ErrorKind},
    os::{fd::OwnedFd, unix::fs::symlink},
    path::Path,
    time::Duration,
};

use boxman_sas::Framing;
use rustix::{
    fs::{Mode, OFlags},
    pty::{self, OpenptFlags},
    termios::{self, ControlModes, InputModes, OptionalActions, QueueSelector},
};
use tokio::{
    io::{AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt},
    net::unix::pipe,
    time::timeout,
};

const BAUD: u32 = 19_200;
const ONE_BYTE: Duration = Duration::from_micros(573);
/// A line that has taken nothing for this long has nobody at its other end.
const LONGEST_WRITE: Duration = Duration::from_millis(100);

/// The ninth bit is clear, and a byte that arrives with it set is marked as an error.
const SPACE_PARITY: ControlModes = ControlModes::PARENB.union(ControlModes::CMSPAR);
const MARKED_ERRORS: InputModes = InputModes::INPCK.union(InputModes::PARMRK);

trait Stream: AsyncRead + AsyncWrite + Send + Unpin {}

impl<T: AsyncRead + AsyncWrite + Send + Unpin> Stream for T {}

pub struct Line {
    stream: Box<dyn Stream>,
    framing: Framing,
    /// Of a port, for its settings. Of a pty it is the host's end: were that not held open, this one
    /// would fail whenever the host closed it.
    terminal: Option<OwnedFd>,
}

fn open(path: impl rustix::path::Arg) -> io::Result<OwnedFd> {
    let flags = OFlags::RDWR | OFlags::NOCTTY | OFlags::NONBLOCK | OFlags::CLOEXEC;
    Ok(rustix::fs::open(path, flags, Mode::empty())?)
}

fn set_up(terminal: &OwnedFd, framing: Framing) -> io::Result<()> {
    let mut settings = termios::tcgetattr(terminal)?;
    settings.make_raw();
    settings.set_speed(BAUD)?;
    settings.control_modes -= ControlModes::PARODD | ControlModes::CSTOPB | ControlModes::CRTSCTS;
    settings.control_modes |= ControlModes::CLOCAL | ControlModes::CREAD;
    settings.input_modes -= InputModes::IGNPAR | InputModes::IXOFF;
    if framing != Framing::Serial {
        return Ok(termios::tcsetattr(terminal, OptionalActions::Flush, &settings)?);
    }
    settings.control_modes |= SPACE_PARITY;
    settings.input_modes |= MARKED_ERRORS;
    termios::tcsetattr(terminal, OptionalActions::Flush, &settings)?;
    let kept = termios::tcgetattr(terminal)?;
    if kept.control_modes.contains(SPACE_PARITY) && kept.input_modes.contains(MARKED_ERRORS) {
        return Ok(());
    }
    let why = "it has no mark and space parity, so it cannot carry the wake-up bit; use another port, or plain framing";
    Err(io::Error::new(ErrorKind::Unsupported, why))
}

impl Line {
    pub fn over(
        stream: impl AsyncRead + AsyncWrite + Send + Unpin + 'static,
        framing: Framing,
    ) -> Self {
        Self { stream: Box::new(stream), framing, terminal: None }
    }

    /// No other program can have it meanwhile.
    pub fn port(path: &Path, framing: Framing) -> io::Result<Self> {
        let port = open(path)?;
        rustix::fs::flock(&port, rustix::fs::FlockOperation::NonBlockingLockExclusive)
            .map_err(|_| io::Error::new(ErrorKind::ResourceBusy, "another program has it open"))?;
        set_up(&port, framing)?;
        Self::through(port.try_clone()?, port, framing)
    }

    /// Makes a pty, and a symbolic link to the end that a host opens.
    pub fn pty(name: &Path, framing: Framing) -> io::Result<Self> {
        let own = pty::openpt(OpenptFlags::RDWR | OpenptFlags::NOCTTY | OpenptFlags::CLOEXEC)?;
        pty::unlockpt(&own)?;
        rustix::fs::fcntl_setfl(&own, OFlags::NONBLOCK)?;
        let path = pty::ptsname(&own, [])?;
        let hosts = open(&*path)?;
        set_up(&hosts, framing)?;
        if name.is_symlink() {
            fs::remove_file(name)?;
        }
        symlink(&*path.to_string_lossy(), name)?;
        Self::through(own, hosts, framing)
    }

    fn through(file: OwnedFd, terminal: OwnedFd, framing: Framing) -> io::Result<Self> {
        let reader = pipe::Receiver::from_owned_fd_unchecked(file.try_clone()?)?;
        let stream = tokio::io::join(reader, pipe::Sender::from_owned_fd_unchecked(file)?);
        Ok(Self { terminal: Some(terminal), ..Self::over(stream, framing) })
    }

    pub fn framing(&self) -> Framing {
        self.framing
    }

    /// Gives at least one byte. It loses none if it is cancelled.
    pub async fn read<'a>(&mut self, buffer: &'a mut [u8]) -> io::Result<&'a [u8]> {
        match self.stream.read(buffer).await? {
            0 => Err(io::Error::new(ErrorKind::UnexpectedEof, "the other end has closed the line")),
            count => Ok(&buffer[..count]),
        }
    }

    /// With `wakes`, the first byte has the wake-up bit. What nobody reads is lost, as on a wire.
    pub async fn write(&mut self, mut bytes: &[u8], wakes: bool) -> io::Result<()> {
        if let (Framing::Serial, true, Some(port)) = (self.framing, wakes, &self.terminal)
            && let Some(&first) = bytes.split_off_first()
        {
            write_marked(port, first)?;
        }
        let bytes = self.framing.encode(bytes, wakes);
        timeout(LONGEST_WRITE, self.stream.write_all(&bytes)).await.unwrap_or(Ok(()))
    }
}

/// It blocks for about a millisecond, since the next byte has to follow within five.
fn write_marked(port: &OwnedFd, byte: u8) -> io::Result<()> {
    let space = termios::tcgetattr(port)?;
    let mut mark = space.clone();
    mark.control_modes |= ControlModes::PARODD;
    termios::tcsetattr(port, OptionalActions::Drain, &mark)?;
    let written = rustix::io::write(port, &[byte]).and_then(|_| termios::tcdrain(port));
    std::thread::sleep(ONE_BYTE);
    termios::tcsetattr(port, OptionalActions::Now, &space)?;
    // Whatever came in meanwhile has its marks the wrong way round.
    Ok(written.and_then(|()| termios::tcflush(port, QueueSelector::IFlush))?)
}
