import json
import os
import signal
from pathlib import Path

import numpy as np
import psutil
import pytest
from trial_support import QUICK, write_person

from bionic_arm_transfer.files import shipped, stored
from bionic_arm_transfer.graph.plans import demo_graph
from bionic_arm_transfer.mmg.model import MmgModel
from bionic_arm_transfer.mocap.model import MocapModel
from bionic_arm_transfer.recordings.table import write_table
from bionic_arm_transfer.settings.config import Config, overridden
from bionic_arm_transfer.settings.run import RunSettings

pytest.importorskip("rclpy", reason="ROS 2 is not installed")

from diagnostic_msgs.msg import DiagnosticStatus
from sensor_msgs.msg import JointState

from bionic_arm_transfer.nodes import qos
from bionic_arm_transfer.nodes.messages import status_values

# So many trees that the job outlasts any test.
ENDLESS = ["swarm.trees=[1000,1000]"]


@pytest.fixture(scope="module")
def people(tmp_path_factory):
    folder = tmp_path_factory.mktemp("people")
    for seed in range(2):
        write_person(folder / f"p{seed}", seed)
    (folder / "readme.txt").write_text("Two people.\n")
    return folder


class Trainer:
    def __init__(self, graph, **parameters):
        self.graph = graph
        self.process = graph.start("trainer", parameters)
        self.statuses = graph.collect(DiagnosticStatus, "trainer/status", qos.LATCHED)
        self.until(lambda: self.statuses)

    @property
    def values(self):
        return status_values(self.statuses[-1])

    def until(self, condition):
        return self.graph.wait_for(condition, 280)

    def call(self, service, **parameters):
        assert self.graph.configure("trainer", parameters).successful
        return self.graph.call(f"trainer/{service}")

    def start(self, service, **parameters):
        number = int(self.values["number"]) + 1
        answer = self.call(service, **parameters)
        assert answer.success, answer.message
        self.until(lambda: int(self.values["number"]) == number)

    def ends(self, state):
        self.until(lambda: self.statuses[-1].name != "running")
        assert self.statuses[-1].name == state, self.statuses[-1].message
        return self.statuses[-1].message


def test_a_job_reports_progress_and_saves_a_model_and_a_bad_one_says_why(graph, people):
    trainer = Trainer(graph, niceness=1, overrides=QUICK)
    assert trainer.statuses[-1].name == "idle"
    for parameters, words in [
        ({}, "'recordings' first"),
        ({"recordings": ["nowhere.trc"]}, "no such file"),
        ({"recordings": [str(people)], "output": str(shipped("models", "mocap.npz"))}, "shipped"),
        ({"output": "", "overrides": ["swarm.tree=3"]}, "Did you mean 'trees'"),
    ]:
        answer = trainer.call("train_mocap", **parameters)
        assert not answer.success and words in answer.message
    assert not trainer.call("cancel").success

    trainer.start("train_mocap", overrides=QUICK)
    assert "A job is running" in trainer.call("train_mmg").message
    trainer.ends("done")
    output = Path(trainer.values["output"])
    assert output.parent == stored("models")
    assert json.loads(trainer.values["scores"]) == MocapModel.load(output).scores
    assert "readme.txt" in trainer.values["notes"]
    shown = [float(status_values(status)["progress"]) for status in trainer.statuses[1:]]
    assert shown == sorted(shown) and any(0 < done < 1 for done in shown) and shown[-1] == 1

    trainer.start("train_mocap", recordings=[str(people / "readme.txt")])
    assert "readme.txt" in trainer.ends("failed")


def test_an_mmg_model_is_trained_and_then_updated(graph, tmp_path):
    random = np.random.default_rng(0)
    times = np.arange(6000) / 400
    for name in ("first", "again"):
        force = 1.2 + np.sin(1.5 * times + random.uniform(0, 6))
        rows = np.column_stack([times, force * random.normal(size=len(times)), force])
        write_table(tmp_path / f"{name}.csv", ("time", "mmg", "force"), rows)
    quick = ["mmg_training.targets=force", "mmg_training.population=4", "mmg_training.iterations=1"]
    trainer = Trainer(graph, niceness=1, overrides=quick)
    first, again = str(tmp_path / "first.npz"), str(tmp_path / "again.npz")

    trainer.start("train_mmg", recordings=[str(tmp_path / "first.csv")], output=first)
    trainer.ends("done")
    assert trainer.values["job"] == "mmg" and float(trainer.values["validation_r2"]) > 0.3
    # Without a target, only an update of the first model can succeed.
    updating = {"recordings": [str(tmp_path / "again.csv")], "update": first, "output": again}
    trainer.start("train_mmg", overrides=["mmg_training.seed=1"], **updating)
    trainer.ends("done")
    assert MmgModel.load(Path(again)).targets == ("force",)


def test_a_killed_job_is_reported_and_no_job_outlives_a_killed_node(graph, people):
    trainer = Trainer(graph, niceness=1, recordings=[str(people)], overrides=ENDLESS)
    trainer.start("train_mocap")
    os.kill(int(trainer.values["pid"]), signal.SIGKILL)
    assert "ended unexpectedly (Killed)" in trainer.ends("failed")

    trainer.start("train_mocap")
    trainer.until(lambda: float(trainer.values["progress"]) > 0)
    job = psutil.Process(int(trainer.values["pid"]))
    trainer.process.kill()
    graph.wait_for(lambda: has_ended(job), 20)


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def test_training_on_every_core_leaves_the_arm_following_and_can_be_cancelled(graph, people):
    demo = demo_graph(overridden(Config(), ["sim_person.action=rest"]), RunSettings())
    for node in demo.nodes:
        if node.controls_arm("mocap"):
            graph.start(node.name, node.parameters)
    output = graph.folder / "models" / "new.npz"
    trainer = Trainer(graph, recordings=[str(people)], overrides=ENDLESS, output=str(output))
    states = graph.collect(DiagnosticStatus, "bridge/state", qos.LATCHED)
    # On a busy machine, the start of the other nodes can itself stop the arm.
    while not (states and states[-1].name == "following"):
        graph.call("bridge/engage", 280)
        graph.observe(0.2)
    assert graph.configure("sim_person", {"action": "all"}).successful
    del states[:-1]

    trainer.start("train_mocap")
    job = psutil.Process(int(trainer.values["pid"]))
    assert job.nice() == min(job.parent().nice() + 19, 19)
    trainer.until(lambda: float(trainer.values["progress"]) > 0.12)
    commands = graph.collect(JointState, "bridge/command")
    trainer.until(lambda: len(commands) > 200)
    assert trainer.statuses[-1].name == "running"
    assert {state.name for state in states} == {"following"}, states[-1].message

    assert trainer.call("cancel").success
    trainer.ends("cancelled")
    assert has_ended(job) and not output.parent.exists()
