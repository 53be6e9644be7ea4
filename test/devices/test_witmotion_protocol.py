import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from bionic_arm_transfer.channels import GRAVITY
from bionic_arm_transfer.devices import witmotion_protocol as protocol
from bionic_arm_transfer.devices.witmotion_protocol import Decoder
from bionic_arm_transfer.simulation.witmotion import encode

# Worked out from the maker's description of the frames.
CYCLE = bytes.fromhex(
    "55510000 00fc0008 c40977  55520040 000000c0 0000a7  55530020 00f00040 0000f8"
)


def numbered(count):
    """Cycles whose frames all carry the cycle's number, next to words that look like headers."""
    return [
        b"".join(
            encode(kind, protocol.SCALES.get(kind, 1) * np.array([number, 0x5155, 0x5555]))
            for kind in protocol.CONTENT_BITS
        )
        for number in range(count)
    ]


def numbers(readings):
    scales = list(protocol.SCALES.values())
    return [set(np.round(np.array(reading)[:, 0] / scales).tolist()) for reading in readings]


def test_frames_are_decoded_to_si_units():
    (reading,) = Decoder().feed(CYCLE)
    np.testing.assert_allclose(reading.acceleration / GRAVITY, [0, -0.5, 1])
    np.testing.assert_allclose(np.degrees(reading.turn_rate), [1000, 0, -1000])
    np.testing.assert_allclose(np.degrees(reading.angles), [45, -22.5, 90])


def test_the_unlock_command_is_the_makers():
    assert protocol.command(protocol.UNLOCK, protocol.UNLOCK_KEY) == bytes.fromhex("ffaa6988b5")


@given(start=st.integers(1, 44), size=st.integers(1, 60))
def test_a_stream_may_start_anywhere_and_come_in_any_pieces(start, size):
    data, decoder = b"".join(numbered(6))[start:], Decoder()
    found = [one for at in range(0, len(data), size) for one in decoder.feed(data[at : at + size])]
    assert numbers(found) == [{number} for number in range(1, 6)]


@given(
    at=st.integers(0, 200),
    noise=st.binary(max_size=80) | st.integers(1, 50).map(lambda count: b"\x55\x51" * count),
    overwrites=st.booleans(),
)
def test_noise_costs_only_the_cycles_that_it_touches(at, noise, overwrites):
    data = b"".join(numbered(10))
    end = at + overwrites * len(noise)
    found = numbers(Decoder().feed(data[:at] + noise + data[end:]))
    assert all(len(cycle) == 1 for cycle in found)
    assert all({n} in found for n in range(10) if not at // 44 <= n <= end // 44)


def test_random_bytes_give_no_reading():
    decoder = Decoder()
    assert decoder.feed(np.random.default_rng(0).bytes(200_000)) == []
    assert decoder.skipped > 199_000


def test_a_mutated_stream_gives_finite_readings_and_then_the_true_ones(fuzz):
    decoder = Decoder()
    for damaged in fuzz.mutations(b"".join(numbered(6)), 300):
        assert np.isfinite(decoder.feed(damaged)).all()
        np.testing.assert_allclose(np.degrees(decoder.feed(3 * CYCLE)[-1].angles), [45, -22.5, 90])
