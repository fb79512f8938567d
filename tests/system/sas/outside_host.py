"""Polls seat 1, which has $20, with sas-comm-py. That library frames each poll and checks each CRC."""

import sys
import time

from sas_comm_py import SlotMachine


class Seat(SlotMachine):
    def get_serial_number(self):
        return None


def until(what, attempt):
    deadline = time.monotonic() + 120
    while not attempt():
        assert time.monotonic() < deadline, what
        time.sleep(0.05)


def data(response):
    return "".join(response.data) if response else None


seat = Seat(sys.argv[1])
# The public setter would set the parity again, which a pty refuses.
seat.port._timeout = 30


def credits_are(cents):
    return data(seat.write_type_R(0x1A, length_to_read=4)) == f"{cents:08}"


def general_poll():
    seat.port.write(bytes([0x80, 0x81]))
    return seat.port.read(1)[0]


version = bytes.fromhex(data(seat.write_type_R(0x54, following_length=True)))
assert version[1:] == b"602table-1/1", version
until("the bill shows in the credits", lambda: credits_are(2000))
assert data(seat.write_type_M(0x2F, [0x0B], add_length_binary=True)) == "00000b00002000"
assert [general_poll(), general_poll()] == [0x18, 0x17]

amounts = [0, 0, 1, 0, 0] + [0] * 10
asset = list((1001).to_bytes(4, "little"))
transfer = [0, 0, 0] + amounts + [0] + asset + [0] * 20 + [2, *b"T1"] + [0] * 9
pending = seat.write_type_S(0x72, transfer, following_length=True, add_length_binary=True)
assert pending.data[2] == "40", pending.data
until("exception 69", lambda: general_poll() == 0x69)
ended = seat.write_type_S(0x72, [0xFF, 0], following_length=True, add_length_binary=True)
assert ended.data[2] == "00", ended.data
assert credits_are(12000)

locked = seat.write(0x01, poll_type="S", response_type="ack_nack")
assert locked.ack_nack == b"\x01", locked.ack_nack
