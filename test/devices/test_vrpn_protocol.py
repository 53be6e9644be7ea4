import csv
import random
import struct
from itertools import pairwise

import pytest

from bionic_arm_transfer.devices import vrpn_protocol as protocol
from bionic_arm_transfer.errors import InputError

KINDS = {
    protocol.POSE: "pose",
    protocol.VELOCITY: "velocity",
    protocol.ACCELERATION: "acceleration",
    protocol.ANALOG: "analog",
}
POSE = (100.0, -20.0, 1030.0, 0.0, 0.0, 0.0, 1.0)
GREETING = (
    protocol.COOKIE
    + protocol.encode_description(protocol.SENDER_DESCRIPTION, 1, "Arm")
    + protocol.encode_description(protocol.TYPE_DESCRIPTION, 4, protocol.POSE)
)
REPORT = protocol.encode_pose(4, 1, 3, 12.5, POSE)
DECODED = (protocol.POSE, "Arm", 3, 12.5, POSE)


def assert_equals_reference(reports, path):
    with path.open() as file:
        rows = list(csv.reader(file))[1:]
    assert len(reports) == len(rows) > 1000
    for (kind, sender, index, stamp, values), row in zip(reports, rows, strict=True):
        assert [sender, KINDS[kind], str(index)] == row[:3]
        assert round(stamp * 1e6) == int(row[3]) * 10**6 + int(row[4])
        assert values == tuple(float(cell) for cell in row[5:] if cell)


@pytest.mark.parametrize(
    "name",
    ["null_7sensors", "spin_3trackers_pong", "markers_by_name_mm", "markers_by_sensor_m_analog"],
)
def test_tcp_captures_decode_as_the_reference_client_did_wherever_they_are_cut(data, name):
    stream = (data / "vrpn" / f"{name}.bin").read_bytes()
    cuts = sorted({0, 7, len(stream), *random.Random(0).sample(range(len(stream)), 3000)})
    decoder = protocol.Decoder(KINDS)
    reports = [r for a, b in pairwise(cuts) for r in decoder.feed(stream[a:b])]
    assert_equals_reference(reports, data / "vrpn" / f"{name}.csv")


def test_the_udp_capture_decodes_as_the_reference_client_did(data):
    decoder = protocol.Decoder(KINDS)
    reports = decoder.feed((data / "vrpn" / "spin_callback.tcp.bin").read_bytes())
    with (data / "vrpn" / "spin_callback.udp.bin").open("rb") as file:
        while length := file.read(4):
            reports += decoder.feed_datagram(file.read(*struct.unpack(">I", length)))
    assert_equals_reference(reports, data / "vrpn" / "spin_callback.csv")


def test_a_stream_may_arrive_byte_by_byte():
    decoder = protocol.Decoder()
    assert [r for byte in GREETING + REPORT for r in decoder.feed(bytes([byte]))] == [DECODED]


def test_any_minor_version_is_accepted():
    assert protocol.Decoder().feed(GREETING.replace(b"07.38", b"07.34") + REPORT) == [DECODED]


@pytest.mark.parametrize("greeting", [b"vrpn: ver. 06.38", b"HTTP/1.1 400"])
def test_another_kind_of_server_is_quoted(greeting):
    with pytest.raises(InputError, match=greeting.decode()):
        protocol.Decoder().feed(greeting)


@pytest.mark.parametrize("length", [0, 23, 80, 64_001, 2**32 - 1])
def test_a_wrong_length_ends_a_stream_but_costs_only_one_datagram(length):
    damaged = struct.pack(">I", length) + REPORT[4:]
    decoder = protocol.Decoder()
    decoder.feed(GREETING)
    assert decoder.feed_datagram(damaged) == []
    assert decoder.feed_datagram(REPORT) == [DECODED]
    with pytest.raises(InputError, match="corrupt"):
        decoder.feed(damaged)


def test_a_datagram_may_overtake_its_description():
    assert protocol.Decoder().feed_datagram(REPORT) == []


def test_names_cannot_steer_a_terminal():
    decoder = protocol.Decoder()
    name = protocol.encode_description(protocol.SENDER_DESCRIPTION, 0, "é\x1b[2J")
    decoder.feed(protocol.COOKIE + name)
    assert decoder.senders == {0: "é?[2J"}


def test_mutated_streams_give_reports_or_an_input_error(fuzz):
    analog = protocol.encode_description(protocol.TYPE_DESCRIPTION, 5, protocol.ANALOG)
    stream = GREETING + analog + REPORT + protocol.encode_message(5, 1, bytes(24)) + REPORT
    refused = 0
    for damaged in fuzz.mutations(stream, 5000):
        try:
            assert len(protocol.Decoder(KINDS).feed(damaged)) <= 3
        except InputError:
            refused += 1
    assert 0 < refused < fuzz.inputs
