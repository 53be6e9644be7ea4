"""A lab of two computers: network namespaces joined by a cable, and by nothing else."""

import ctypes
import os
import shutil
import subprocess
import time
import uuid
from collections.abc import Iterable, Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager
from multiprocessing import get_context

from .fault_table import Fault, clock_steps, freeze
from .fault_trial import Outcome, run_faults
from .harness import Unavailable
from .lab import CLOCK_STEP, Lab, Setup
from .lab_devices import Devices

_NETWORK = 0x40000000  # CLONE_NEWNET
_libc = ctypes.CDLL(None)

# The second computer has its own shared memory, identity and time since boot.
_APART = ["unshare", "--mount", "--time", "--monotonic", "1000"]
_OWN_FILES = 'mount -t tmpfs tmpfs /dev/shm && mount --bind "$0" /etc/machine-id && exec "$@"'


class TwoHosts(Lab):
    """The sources' computer, whose clock is ahead, and the arm's, where this process stays."""

    def __init__(self, setup: Setup) -> None:
        self._far, self._near = _new_network(), _new_network()
        _ip(f"link add arm type veth peer name sources netns /proc/{os.getpid()}/fd/{self._far}")
        _ip("address add 192.0.2.1/24 dev arm", "link set arm up")
        with self.at_sources():
            _ip("address add 192.0.2.2/24 dev sources", "link set sources up")
            _await_carrier("sources")
        _await_carrier("arm")
        super().__init__(setup)
        self.set_clock(CLOCK_STEP)

    @contextmanager
    def at_sources(self) -> Iterator[None]:
        """Put the sockets, threads and processes that are made meanwhile on the other computer."""
        _enter(self._far)
        try:
            yield
        finally:
            _enter(self._near)

    def _discovery(self) -> dict[str, str]:
        # ROS's default. The cable is the only subnet that these two computers have.
        return {**super()._discovery(), "ROS_AUTOMATIC_DISCOVERY_RANGE": "SUBNET"}

    def _connect_devices(self) -> Devices:
        with self.at_sources():
            return super()._connect_devices()

    def _start_commands(self) -> list[subprocess.Popen[bytes]]:
        identity = self.folder / "machine-id"
        identity.write_text(f"{uuid.uuid4().hex}\n")
        with self.at_sources():
            sources = self._teleop("sources", [*_APART, "sh", "-c", _OWN_FILES, str(identity)])
        return [sources, self._teleop("arm")]


@contextmanager
def _link_cut(lab: TwoHosts) -> Iterator[None]:
    with lab.at_sources():
        _ip("link set sources down")
    yield
    with lab.at_sources():
        _ip("link set sources up")


_SETUP = Setup(extras=False, own_clock=True)
_CAUSE = "Check the other computer and the network"
_BACK, _FORWARD = clock_steps("the sources' clock", _SETUP, steps=2)

FAULTS = [
    Fault("cut the link, sources 4 s ahead", _link_cut, "brakes", _CAUSE, _SETUP),
    freeze("marker_filter", "brakes", _SETUP, ", 4 s ahead"),
    _BACK,
    Fault("cut the link, sources 4 s behind", _link_cut, "brakes", _CAUSE, _SETUP),
    freeze("marker_filter", "brakes", _SETUP, ", 4 s behind"),
    _FORWARD,
    # DDS forgets a participant after 20 s, and has to discover it anew.
    Fault("cut the link for 25 s", _link_cut, "brakes", _CAUSE, _SETUP, seconds=25),
]


def run_on_two_hosts(names: Iterable[str], timeout: float | None = None) -> list[Outcome]:
    """Try the named faults in a process of their own, whose networks go with it."""
    if os.geteuid() or not (shutil.which("ip") and shutil.which("unshare")):
        raise Unavailable("network namespaces need root, iproute2 and util-linux")
    if subprocess.run([*_APART, "--net", "true"], capture_output=True).returncode:
        raise Unavailable("this system does not allow new network, mount and time namespaces")
    with ProcessPoolExecutor(1, get_context("spawn")) as child:
        return child.submit(_run, set(names), timeout).result()


def _run(names: set[str], timeout: float | None) -> list[Outcome]:
    return list(run_faults([fault for fault in FAULTS if fault.name in names], timeout, TwoHosts))


def _new_network() -> int:
    """Move this thread to an empty network, and return a handle on that."""
    if _libc.unshare(_NETWORK):
        raise Unavailable("this system does not allow a new network namespace")
    _ip("link set lo up")
    return os.open("/proc/thread-self/ns/net", os.O_RDONLY)


def _enter(network: int) -> None:
    if _libc.setns(network, _NETWORK):
        raise OSError("Cannot change the network namespace.")


def _await_carrier(device: str) -> None:
    """Wait, because DDS uses only the interfaces that are running when a node starts."""
    deadline = time.monotonic() + 30
    while "state UP" not in _ip(f"link show {device}"):
        if time.monotonic() > deadline:
            raise TimeoutError(f"The link '{device}' does not come up.")
        time.sleep(0.05)


def _ip(*commands: str) -> str:
    return "".join(subprocess.check_output(["ip", *line.split()], text=True) for line in commands)
