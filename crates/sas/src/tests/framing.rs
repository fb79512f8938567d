//! Bytes to messages, under each framing.

use super::*;

/// Each piece comes this many milliseconds after the one before.
fn decode(framing: Framing, pieces: &[(u64, &str)]) -> String {
    let (mut decoder, mut now, mut heard) = (Decoder::new(framing), Duration::ZERO, Vec::new());
    for (pause, piece) in pieces {
        now += Duration::from_millis(*pause);
        heard.extend(decoder.feed(&bytes(piece), now).iter().map(|it| format!("{it:?}")));
    }
    heard.join("; ")
}

const LOCK: &str = "1: 01 Setting(Unlocked(false))";

#[test]
fn the_crc_is_kermits() {
    assert_eq!(crc(b"123456789"), [0x89, 0x21]);
    assert_eq!(crc(&bytes("01 01 51 08")), [0, 0]);
}

#[test]
fn a_marked_line_is_read_wherever_its_reads_end() {
    let line = "55 FF0081 FF0001 015108 FF0001 7202FFFF000F22 FF0001 01 FF0080 FF0000 015109";
    let wanted = format!(
        "1: general poll; {LOCK}; 1: 72 Cashless(Ask {{ code: 255, index: 0 }}); a fragment; 0: general poll; 0: 01 bad CRC"
    );
    let line = line.replace(' ', "");
    for framing in [Framing::Marked, Framing::Serial] {
        for end in (0..line.len()).step_by(2) {
            assert_eq!(decode(framing, &[(0, &line[..end]), (1, &line[end..])]), wanted);
        }
    }
}

#[test]
fn a_plain_line_finds_its_place_again_after_a_pause() {
    let plain = |pieces| decode(Framing::Plain, pieces);
    assert_eq!(
        plain(&[(0, "80 01 01"), (50, "51 08 81")]),
        format!("0: general poll; {LOCK}; 1: general poll")
    );
    assert_eq!(plain(&[(0, "01 01 51"), (51, "01 01 51 08")]), format!("a fragment; {LOCK}"));
    let unknown = [(0, "01 EE 81 01 01"), (50, "81"), (51, "01 01 51 08")];
    assert_eq!(plain(&unknown), format!("1: EE Unsupported; {LOCK}"));
    assert_eq!(plain(&[(0, "00 00")]), "a fragment");
}

#[test]
fn only_a_marked_line_escapes_what_is_said() {
    let (reply, chirp) = (Speech::Reply(bytes("01 FF 11")), Speech::Chirp(5));
    let encode = |framing: Framing| {
        [reply.bytes(), chirp.bytes()].map(|(it, wakes)| text(&framing.encode(it, wakes)))
    };
    assert_eq!(encode(Framing::Marked), ["01 FF FF 11", "FF 00 05"]);
    assert_eq!([encode(Framing::Serial), encode(Framing::Plain)], [["01 FF 11", "05"]; 2]);
}

#[test]
fn nothing_that_is_printed_for_a_log_has_a_tickets_number() {
    let polls =
        [&format!("58 {BARCODE}"), &format!("71 00 0000004750 00 {BARCODE}"), "4C 214365 010000"];
    let heard = polls.map(|poll| decode(Framing::Plain, &[(0, &text(&frame(poll)))]));
    assert_eq!(heard[0], "1: 58 TicketOut(Number(**************3456))");
    assert!(heard[1].ends_with("Some(4750), barcode: Some(**************3456) })"), "{heard:?}");
    assert_eq!(heard[2], "1: 4C TicketOut(ValidationId(masked))");
    assert_eq!(
        format!("{:?}", Speech::Reply(bytes(&format!("01 70 {BARCODE}")))),
        "[01, 70, masked]"
    );
}
