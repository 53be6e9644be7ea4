"""The commands, settings and examples in the manual, run on stand-ins for the user's files."""

import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from arms import urdf_text
from mmg_support import SIGNALS, bag
from trial_support import QUICK, set_options, write_person

from benchmarks.captures import marker_clouds, moving_arm, write_bag, write_c3d
from bionic_arm_transfer.cli.main import main, parse
from bionic_arm_transfer.cli.options import config_from
from bionic_arm_transfer.graph import plans
from bionic_arm_transfer.names import ROLES
from bionic_arm_transfer.recordings.table import write_table
from bionic_arm_transfer.settings.config import load_config
from bionic_arm_transfer.settings.run import RunSettings
from bionic_arm_transfer.simulation.person import Person

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
GRAPHS = {"demo": plans.demo_graph, "teleop": plans.teleop_graph, "replay": plans.replay_graph}
OWN_NAMES = [
    "pelvis_r",
    "acromion",
    "elbow_lat",
    "knee",
    "radius",
    "knuckle",
    "ulna",
    "sternum",
    "other",
    "elbow_med",
]


def blocks(page, language=r"\w*"):
    found = re.findall(r"^```(\w*)\n(.*?)^```", page.read_text(encoding="utf-8"), re.M | re.S)
    return [text for kind, text in found if re.fullmatch(language, kind)]


def commands(page):
    lines = [line for block in blocks(page) for line in block.splitlines()]
    return [
        shlex.split(line, comments=True)[1:] for line in lines if line.startswith("bionic-arm ")
    ]


def write_files(page):
    """Put in the present folder what a reader of the page has."""
    for seed, folder in enumerate(["recordings/a", "recordings/b", "new_person"]):
        write_person(Path(folder), seed)
    arm = moving_arm(300)
    for name in ("trial.trc", "trial.c3d"):
        write_c3d(Path(name), ROLES, 1000 * arm.points)
    for name in set(re.findall(r"--calibration (static\.\w+)", page.read_text("utf-8"))):
        write_c3d(Path(name), ROLES, 1000 * Person.random(1).calibration_track().points)
    both = np.hstack([arm.points, moving_arm(300, side="left").points])
    names = [f"{person}:{role}" for person in ("Ada", "Viktor") for role in ROLES]
    write_c3d(Path("match.c3d"), names, 1000 * both)
    for name in ("session1", "my_bag"):
        write_bag(Path(name), marker_clouds(arm))
    for name in ("lab.yaml", "left.yaml", "right.yaml"):
        shutil.copy(ROOT / "config" / "teleop.yaml", name)
    shutil.copytree(ROOT / "config", "config")
    robot = urdf_text().replace('"l0"', '"panda_link0"').replace('"tip"', '"panda_link8"')
    Path("panda.urdf").write_text(robot)
    if page.name == "files.md":
        Path("arm.yaml").write_text(blocks(page, "yaml")[0])
        write_c3d(Path("trial.trc"), OWN_NAMES, 1000 * arm.points[:, [*range(len(ROLES)), 2]])
    if page.name == "mmg.md":
        channels = ("acc_4_x", "acc_4_y")
        for name in ("session_bag", "today_bag"):
            bag(Path(name), "mocap", channels=channels)
        write_table(Path("trial.csv"), ("time", *channels), np.c_[SIGNALS.times, SIGNALS.values])


@pytest.mark.parametrize("page", list(filter(commands, PAGES)), ids=lambda page: page.name)
def test_the_commands_of_a_page_work_in_their_order(page, tmp_path, monkeypatch):
    """File commands are run. Of the others, which have tests of their own, the graph is planned."""
    monkeypatch.chdir(tmp_path)
    write_files(page)
    for words in commands(page):
        arguments = parse(words)
        if words[0] in GRAPHS:
            recording = getattr(arguments, "recordings", [""])[0]
            graph = GRAPHS[words[0]](config_from(arguments), RunSettings(recording=recording))
            assert "bridge" in graph.names
        elif words[0] not in ("doctor", "record") and "--scheduler" not in words:
            assert main([*words, *(set_options(QUICK) if words[0] == "train" else ())]) == 0, words


def test_the_settings_in_the_manual_load(tmp_path):
    samples = [text for page in PAGES for text in blocks(page, "yaml") if page.name != "files.md"]
    assert samples
    for text in samples:
        (tmp_path / "lab.yaml").write_text(text)
        load_config(tmp_path / "lab.yaml")


@pytest.mark.parametrize("page", [*PAGES, *ROOT.glob("models/*.md")], ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.M)
            slugs = [
                re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings
            ]
            assert anchor in slugs, path


def test_the_library_example_runs_without_ros():
    program = "import sys, runpy; sys.modules['rclpy'] = None; runpy.run_path(sys.argv[1])"
    line = [sys.executable, "-c", program, ROOT / "examples" / "library.py"]
    frames, error = re.findall(r"[\d.]+", subprocess.check_output(line, text=True))
    assert int(frames) > 500
    assert float(error) < 1


def test_the_subscriber_example_prints_the_demos_elbow(graph):
    graph.run("demo", "--headless")
    line = [sys.executable, ROOT / "examples" / "subscribe.py", "--ros-args", "-r"]
    with (graph.folder / "example.log").open("wb") as log:
        example = subprocess.Popen([*line, f"__ns:=/{graph.namespace}"], stdout=log)
    try:
        graph.wait_for(lambda: graph.output("example").count("rad\n") > 10, 240)
    finally:
        example.kill()
        example.wait()
    assert 0 < float(graph.output("example").split()[1]) < np.pi
