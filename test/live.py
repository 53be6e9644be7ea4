"""Real nodes on real DDS, for tests."""

import signal
import subprocess
import sys
import time
import uuid

import psutil
from diagnostic_msgs.msg import DiagnosticStatus

from bionic_arm_transfer.graph.processes import end_processes, end_with_parent, start_node
from bionic_arm_transfer.nodes import qos
from bionic_arm_transfer.nodes.messages import status_values
from bionic_arm_transfer.nodes.probe import Probe


def as_from_a_terminal():
    """A test run in the background ignores Ctrl-C, and its children would inherit that."""
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    end_with_parent()


def is_alive(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


class LiveGraph(Probe):
    def __init__(self, folder):
        self.namespace = f"test_{uuid.uuid4().hex[:8]}"
        super().__init__(self.namespace)
        self.folder = folder
        self.processes = {}

    def start(self, name, parameters=None):
        """Start a node with parameters by dotted name, and return its process."""
        self.health.pop(name, None)
        with (self.folder / f"{name}.log").open("ab") as log:
            self.processes[name] = start_node(name, parameters or {}, self.namespace, log)
        return self.processes[name]

    def run(self, *words):
        """Start a `bionic-arm` command that runs a whole graph here; its output is "command"."""
        line = [sys.executable, "-m", "bionic_arm_transfer", *words, "--namespace", self.namespace]
        return self.spawn(line)

    def spawn(self, line):
        self.states = self.collect(DiagnosticStatus, "bridge/state", qos.LATCHED)
        with (self.folder / "command.log").open("ab") as log:
            self.processes["command"] = subprocess.Popen(
                list(map(str, line)),
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                start_new_session=True,
                preexec_fn=as_from_a_terminal,
            )
        return self.processes["command"]

    def reaches(self, *states, timeout=240):
        """Wait until the bridge of a whole graph is in one of the states, and return it."""

        def reached():
            assert self.processes["command"].poll() is None, self.output("command")
            return self.states and self.states[-1].name in states and self.states[-1]

        return self.wait_for(reached, timeout)

    def keep_engaged(self, condition, timeout=60):
        """Wait for a condition, engaging again whenever a busy machine has stalled the input."""

        def met():
            if self.states[-1].name == "disengaged":
                self.call("bridge/engage")
            return condition()

        return self.wait_for(met, timeout)

    def ends(self, timeout=240):
        """Wait for the command to end, and return its exit status."""
        self.wait_for(lambda: self.processes["command"].poll() is not None, timeout)
        return self.processes["command"].returncode

    def pid(self, name):
        return int(status_values(self.says(name))["pid"])

    def output(self, name):
        return (self.folder / f"{name}.log").read_text()

    def says(self, name, words="", timeout=120):
        """Wait until a node's health holds `words`, and return that status."""

        def said():
            if name in self.health and words in self.health[name].message:
                return self.health[name]
            assert name not in self.processes or self.processes[name].poll() is None, self.output(
                name
            )

        return self.wait_for(said, timeout)

    def observe(self, seconds):
        """Keep receiving for a while, to show that something does not happen."""
        end = time.monotonic() + seconds
        self.wait_for(lambda: time.monotonic() > end, seconds + 10)

    def close(self):
        end_processes(self.processes.values())
        super().close()
        for name in self.processes:
            print(self.output(name), end="")
            assert "Traceback" not in self.output(name)
