import re
import time

import pytest
from vrpn_support import repeating, standing, until

from bionic_arm_transfer.devices.vrpn_client import VrpnClient
from bionic_arm_transfer.devices.vrpn_frames import VrpnFrames, find_sensor
from bionic_arm_transfer.frames import OLDEST
from bionic_arm_transfer.settings.mocap_source import DEFAULT_SENDERS
from bionic_arm_transfer.simulation.vrpn_server import LOOPBACK, VrpnServer


@pytest.fixture
def server():
    with VrpnServer() as running:
        yield running


@pytest.fixture
def reader(server):
    client = VrpnClient(LOOPBACK, server.port, "direct")

    def make(**names):
        frames = VrpnFrames(client, {**DEFAULT_SENDERS, **names})
        until(lambda: frames.read(0.01) or server.clients)
        return frames

    yield make
    client.disconnect()


@pytest.mark.parametrize(
    ("name", "found"),
    [
        ("Arm", ("Arm", 0)),
        ("arm:3", ("Arm", 3)),
        ("Ann:1", ("Ann:1", 0)),
        ("Tip", ("Tip", 0)),
        ("tip", None),
        ("Leg", None),
    ],
)
def test_names_select_a_sender_and_sensor(name, found):
    assert find_sensor(name, ["Arm", "Ann", "Ann:1", "Tip", "TIP"]) == found


def test_markers_are_taken_by_sensor_number_among_strangers(server, reader):
    frames = reader(**{role: f"Body:{8 - slot}" for slot, role in enumerate(DEFAULT_SENDERS)})
    poses = {("Body", sensor): (sensor, 1, 1) for sensor in range(12)}
    with repeating(lambda n: server.send({"Wand": (9, 9, 9), **poses})):
        frame = until(lambda: frames.read(0.02))[0]
    assert {slot: pose[0] for slot, pose in frame.poses.items()} == {n: 8 - n for n in range(9)}


def test_a_wrong_name_gives_no_frames_and_lists_the_senders(server, reader):
    frames = reader(Elbow="Arm_Elbo")
    for number in range(5):
        server.send(standing(number))
        assert frames.read(0.01) == []
    until(lambda: frames.read(0.01) or "sends no" in frames.explain_silence())
    message = frames.explain_silence()
    assert "no 'Arm_Elbo' (Elbow). Did you mean 'Arm_Elbow'? Known: Arm_Hip, Arm_Sh" in message


def test_a_wrong_sensor_number_gives_no_frames_and_lists_the_sensors(server, reader):
    frames = reader(Palm3="Arm_Palm1:2")

    def explained():
        assert frames.read(0.01) == []
        return re.search(r"no 'Arm_Palm1:2' .* Arm_Palm1:1", frames.explain_silence())

    with repeating(lambda n: server.send({**standing(n), ("Arm_Palm1", 1): (n, 1, 1)})):
        until(explained)


def test_other_peoples_objects_do_not_count_as_the_arm(server, reader):
    frames = reader()
    server.encode(standing(0), 0.0)
    with repeating(lambda n: server.send({"Drone": (n, 1, 1)})):
        until(lambda: frames.read(0.01) or "only from: Drone" in frames.explain_silence())


def test_a_burst_keeps_the_newest_frames_at_their_own_times_and_drops_the_old(server, reader):
    frames = reader()
    server.write([part for n in range(40) for part in server.encode(standing(n), 7 + 0.03 * n)])
    fresh = until(lambda: frames.read(0.02))
    assert len(fresh) + frames.dropped == 40
    assert fresh[-1].poses[0][:3] == tuple(standing(39)["Arm_Hip"])
    assert fresh[-1].time - fresh[0].time == pytest.approx(0.03 * (len(fresh) - 1), abs=1e-5)
    assert fresh[-1].time - fresh[0].time < OLDEST


def test_the_delay_of_an_overloaded_reader_does_not_grow(server, reader):
    frames, ages = reader(), []
    with repeating(lambda n: server.send({**standing(n), "Arm_Hip": (time.time(), 0, 0)}), 0.002):
        while frames.dropped < 200:
            asked = time.time()
            for frame in frames.read(0.02):
                ages.append(asked - frame.poses[0][0])
                time.sleep(0.005)
    assert max(ages) < 2 * OLDEST
