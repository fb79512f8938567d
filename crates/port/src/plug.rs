//! Where an emulator waits for its driver.

use std::{
    fs, io,
    net::SocketAddr,
    os::unix::fs::symlink,
    path::{Path, PathBuf},
};

use tokio::{
    io::{AsyncReadExt, AsyncWriteExt},
    net::TcpListener,
};
use tokio_serial::{SerialPort, SerialStream};

use crate::Port;

/// More than this is for a reader who has gone.
const MOST_UNSENT: usize = 4096;

pub struct Plug {
    socket: Socket,
    port: Option<Box<dyn Port>>,
    unsent: Vec<u8>,
}

enum Socket {
    /// The far end is held open, or the pty would fail whenever the driver let go of it.
    Pty {
        link: PathBuf,
        far_end: Option<SerialStream>,
    },
    Tcp(TcpListener),
}

impl Plug {
    /// A new pty, with a symbolic link to it that lasts as long as the plug.
    pub fn pty(link: &Path) -> io::Result<Self> {
        if link.exists() {
            return Err(io::Error::new(io::ErrorKind::AlreadyExists, "it exists; remove it first"));
        }
        let socket = Socket::Pty { link: link.to_owned(), far_end: None };
        let mut plug = Self { socket, port: None, unsent: Vec::new() };
        plug.hang_up().map(|()| plug)
    }

    /// Also gives the address, whose port may have been left to the system.
    pub async fn tcp(address: SocketAddr) -> io::Result<(Self, SocketAddr)> {
        let listener = TcpListener::bind(address).await?;
        let address = listener.local_addr()?;
        Ok((Self { socket: Socket::Tcp(listener), port: None, unsent: Vec::new() }, address))
    }

    /// Drops the connection. A pty gives way to a new one, as a USB adapter does when replugged.
    pub fn hang_up(&mut self) -> io::Result<()> {
        self.unsent.clear();
        self.port = match &mut self.socket {
            Socket::Tcp(_) => None,
            Socket::Pty { link, far_end } => {
                let (near, far) = SerialStream::pair()?;
                let name = far.name().ok_or_else(|| io::Error::other("the pty has no name"))?;
                if link.is_symlink() {
                    fs::remove_file(&link)?;
                }
                symlink(name, link)?;
                *far_end = Some(far);
                Some(Box::new(near))
            }
        };
        Ok(())
    }

    /// Queues bytes, which [`receive`](Self::receive) sends before it reads.
    pub fn send(&mut self, bytes: Vec<u8>) {
        if self.unsent.len() < MOST_UNSENT {
            self.unsent.extend(bytes);
        }
    }

    /// Gives what came, perhaps nothing. A new caller takes the place of the one before.
    pub async fn receive(&mut self) -> io::Result<Vec<u8>> {
        let (Self { socket, port, unsent }, mut bytes) = (&mut *self, [0; 256]);
        let listener = if let Socket::Tcp(listener) = socket { Some(&*listener) } else { None };
        let talk = async {
            let port = port.as_mut()?;
            while let Ok(sent @ 1..) = port.write(unsent).await {
                unsent.drain(..sent);
            }
            Some(port.read(&mut bytes).await)
        };
        tokio::select! {
            Some(caller) = async { Some(listener?.accept().await) } => {
                let (stream, _) = caller?;
                stream.set_nodelay(true)?;
                self.hang_up()?;
                self.port = Some(Box::new(stream));
            }
            Some(read) = talk => match read {
                Ok(length @ 1..) => return Ok(bytes[..length].to_vec()),
                _ => self.hang_up()?,
            },
        }
        Ok(Vec::new())
    }
}

impl Drop for Plug {
    fn drop(&mut self) {
        // A link left behind would lead to whichever terminal next gets this pty's number.
        if let Socket::Pty { link, far_end: Some(_) } = &self.socket {
            let _ = fs::remove_file(link);
        }
    }
}
