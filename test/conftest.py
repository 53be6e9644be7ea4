import os
import subprocess
import sys
from types import SimpleNamespace

import pytest
from fuzzing import Fuzzer
from hypothesis import settings

from benchmarks.harness import DATA
from bionic_arm_transfer.recordings.trc import write_trc
from bionic_arm_transfer.simulation.person import Person

os.environ["ROS_AUTOMATIC_DISCOVERY_RANGE"] = "LOCALHOST"
os.environ.pop("ROS_STATIC_PEERS", None)

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def ros_home(tmp_path_factory):
    """Keep calibrations, models and logs out of the user's home."""
    os.environ["ROS_HOME"] = str(tmp_path_factory.mktemp("ros_home"))


@pytest.fixture(scope="session")
def data():
    """The folder of real recordings, which is not part of the repository."""
    if not DATA.is_dir():
        pytest.skip("the real recordings are absent; set BIONIC_ARM_DATA")
    return DATA


@pytest.fixture(scope="session")
def command():
    """Run `bionic-arm` in a process of its own, and check its exit status."""

    def run(*words, status=0):
        line = [sys.executable, "-m", "bionic_arm_transfer", *map(str, words)]
        result = subprocess.run(line, capture_output=True, text=True, timeout=240)
        assert result.returncode == status, result.stdout + result.stderr
        assert "Traceback" not in result.stderr
        return result

    return run


@pytest.fixture
def graph(tmp_path):
    """A probe in a namespace of its own, which also starts real nodes there."""
    pytest.importorskip("rclpy", reason="ROS 2 is not installed")
    from live import LiveGraph

    running = LiveGraph(tmp_path)
    yield running
    running.close()


@pytest.fixture
def fuzz(request):
    """Damages a parser's input. The environment may ask for more of it, and for another seed."""
    seed = f"{request.node.name} {os.environ.get('FUZZ_SEED', '0')}"
    fuzzer = Fuzzer(seed, float(os.environ.get("FUZZ_SECONDS", "0")))
    yield fuzzer
    request.node.user_properties += [("inputs", fuzzer.inputs), ("slowest", fuzzer.slowest)]


def pytest_collection_modifyitems(items):
    for item in items:
        if "fuzz" in item.fixturenames:
            item.add_marker(pytest.mark.fuzz)
        if "graph" in item.fixturenames:
            item.add_marker(pytest.mark.live)


@pytest.fixture(scope="session")
def trial(tmp_path_factory):
    """A simulated person's `motion` and calibration `pose` as TRC files, and the true `angles`."""
    person, folder = Person.random(5), tmp_path_factory.mktemp("trial")
    times, angles = person.perform("take_cup")
    write_trc(folder / "motion.trc", person.markers(times, angles, occlusion=0))
    write_trc(folder / "static.trc", person.calibration_track())
    return SimpleNamespace(motion=folder / "motion.trc", pose=folder / "static.trc", angles=angles)
