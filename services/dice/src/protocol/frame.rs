//! Frames: COBS between zero bytes, so that noise costs only the frame that it touches.

use hmac::Mac;

use super::{Key, Message};

const TAG_BYTES: usize = 16;

/// Between two zeros. Anything longer is noise.
const MOST_BYTES: usize = 128;

/// A message that arrived intact. It is not to be believed until [`is_from`](Self::is_from).
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Frame {
    pub sequence: u64,
    pub message: Message,
    tag: [u8; TAG_BYTES],
}

impl Frame {
    /// The bytes to send. The leading zero ends whatever noise came before.
    pub fn seal(key: &Key, sequence: u64, message: &Message) -> Vec<u8> {
        let mut bytes = message.encode(sequence);
        bytes.extend(&key.mac(&bytes).finalize().into_bytes()[..TAG_BYTES]);
        bytes.extend(crc32fast::hash(&bytes).to_be_bytes());
        [&[0], cobs::encode_vec(&bytes).as_slice(), &[0]].concat()
    }

    /// A message has only one encoding, so these are the very bytes that arrived.
    pub fn is_from(&self, key: &Key) -> bool {
        key.mac(&self.message.encode(self.sequence)).verify_truncated_left(&self.tag).is_ok()
    }

    fn parse(stuffed: &[u8]) -> Option<Self> {
        let bytes = cobs::decode_vec(stuffed).ok()?;
        let (checked, crc) = bytes.split_last_chunk()?;
        let (tagged, &tag) = checked.split_last_chunk()?;
        let (sequence, message) = Message::decode(tagged)?;
        (crc32fast::hash(checked).to_be_bytes() == *crc).then_some(Self { sequence, message, tag })
    }
}

/// Finds the frames in a stream of bytes, however it is cut up, in bounded memory.
#[derive(Default)]
pub struct Deframer(Vec<u8>);

impl Deframer {
    pub fn feed(&mut self, bytes: &[u8]) -> Vec<Frame> {
        bytes.iter().filter_map(|&byte| self.take(byte)).collect()
    }

    fn take(&mut self, byte: u8) -> Option<Frame> {
        let fits = self.0.len() <= MOST_BYTES;
        if byte == 0 {
            let stuffed = std::mem::take(&mut self.0);
            return if fits { Frame::parse(&stuffed) } else { None };
        }
        self.0.extend(fits.then_some(byte));
        None
    }
}
