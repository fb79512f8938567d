//! A host's polls, and the replies that fit them.

use std::{io, time::Duration};

use boxman_sas::{
    Framing, Marks,
    fields::{Fields, crc},
};
use boxman_sas_line::Line;
use futures_util::FutureExt;
use tokio::time::{Instant, timeout};

/// For nobody. It synchronizes the machines, and shows each that its last reply has come.
const NOBODY: u8 = 0x80;
const TRIES: usize = 3;

/// What follows a reply's address and command, up to its CRC.
#[derive(Debug, Clone, Copy)]
pub enum Shape {
    Fixed(usize),
    /// A length, and that many bytes.
    Counted,
}

pub struct Wire {
    pub(crate) line: Line,
    patience: Duration,
    marks: Marks,
    /// If it is kept: how long each try took to bring its first byte. One that brought none has the whole wait.
    pub timings: Option<Vec<Duration>>,
}

impl Wire {
    /// `patience` is how long to wait for a reply.
    pub fn new(line: Line, patience: Duration) -> Self {
        Self { line, patience, marks: Marks::default(), timings: None }
    }

    /// The exception's code, which is 0 if there is none.
    pub async fn general_poll(&mut self, address: u8) -> io::Result<Option<u8>> {
        self.exchange(&[NOBODY | address], |reply| reply.first().copied().map(Some)).await
    }

    /// Says whether the machine acknowledged it.
    pub async fn set(&mut self, address: u8, command: u8, data: Fields) -> io::Result<bool> {
        let is_ack = |reply: &[u8]| (!reply.is_empty()).then(|| (reply == [address]).then_some(()));
        Ok(self.exchange(&data.framed(address, command), is_ack).await?.is_some())
    }

    /// The reply's data, without its length. A poll with no `data` has no CRC either.
    pub async fn ask(
        &mut self,
        address: u8,
        command: u8,
        data: Option<Fields>,
        shape: Shape,
    ) -> io::Result<Option<Vec<u8>>> {
        let poll = data.map_or_else(|| vec![address, command], |it| it.framed(address, command));
        let whole = |reply: &[u8]| {
            if reply.iter().zip([address, command]).any(|(&got, wanted)| got != wanted) {
                return Some(None);
            }
            let (start, length) = match shape {
                Shape::Fixed(length) => (2, length),
                Shape::Counted => (3, usize::from(*reply.get(2)?)),
            };
            let frame = reply.get(..start + length + 2)?;
            Some((crc(frame) == [0, 0]).then(|| frame[start..start + length].to_vec()))
        };
        self.exchange(&poll, whole).await
    }

    /// `judge` gives nothing while more bytes are needed, and then the reply unless that is no good.
    async fn exchange<T>(
        &mut self,
        poll: &[u8],
        judge: impl Fn(&[u8]) -> Option<Option<T>>,
    ) -> io::Result<Option<T>> {
        self.line.write(&[NOBODY], true).await?;
        for _ in 0..TRIES {
            // What is left of an earlier reply must not be taken for this one.
            while self.receive(&mut Vec::new(), Duration::ZERO).await? {}
            self.line.write(poll, true).await?;
            let (sent, mut reply) = (Instant::now(), Vec::new());
            let mut has_more = self.receive(&mut reply, self.patience).await?;
            self.timings.iter_mut().for_each(|timings| timings.push(sent.elapsed()));
            while has_more && sent.elapsed() < self.patience * 2 {
                match judge(&reply) {
                    Some(Some(good)) => return Ok(Some(good)),
                    Some(None) => break,
                    None => has_more = self.receive(&mut reply, self.patience).await?,
                }
            }
        }
        Ok(None)
    }

    /// Says whether anything came. A chirp is no part of a reply.
    async fn receive(&mut self, reply: &mut Vec<u8>, patience: Duration) -> io::Result<bool> {
        let (mut buffer, is_plain) = ([0; 512], self.line.framing() == Framing::Plain);
        let read = self.line.read(&mut buffer);
        let read = match patience {
            Duration::ZERO => read.now_or_never(),
            _ => timeout(patience, read).await.ok(),
        };
        let Some(bytes) = read.transpose()? else { return Ok(false) };
        reply
            .extend(bytes.iter().filter(|&&byte| is_plain || self.marks.read(byte) == Some(false)));
        Ok(true)
    }
}
