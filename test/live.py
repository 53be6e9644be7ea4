"""Real nodes on real DDS, for tests."""

import time
import uuid

from bionic_arm_transfer.graph.processes import end_processes, start_node
from bionic_arm_transfer.nodes.probe import Probe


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
