"""The page of topics, services and parameters against the code."""

import re

from manual.parameter_tables import PAGE, page

TEXT = PAGE.read_text(encoding="utf-8")
SOURCES = "".join(
    path.read_text(encoding="utf-8")
    for path in PAGE.parents[1].glob("bionic_arm_transfer/nodes/*.py")
)


def table(heading):
    section = TEXT.split(f"## {heading}\n")[1].split("\n## ")[0]
    return dict(re.findall(r"^\| `(.+?)` \| `?([^`|]*)", section, re.M))


def test_the_parameter_tables_are_those_of_the_settings_classes():
    assert page() == TEXT, "run: python test/manual/parameter_tables.py"


def test_the_services_are_those_that_the_nodes_offer():
    assert set(table("Services")) == set(re.findall(r'\.offer\(\s*"(.+?)"', SOURCES))


def test_the_topics_are_those_of_a_running_graph(graph):
    # A demo has no IMU, player, deadman or paper angles; the tests of those use the same names.
    documented = table("Topics")
    absent = ("imu/", "paper/", "joy", "/clock")
    expected = {name: kind for name, kind in documented.items() if not name.startswith(absent)}
    graph.run("demo", "--headless", "--source", "fallback")
    graph.reaches("ramping", "following")

    def running():
        found = {}
        for name, kinds in graph.get_topic_names_and_types():
            name = name.removeprefix(f"/{graph.namespace}/")
            if name == "/diagnostics" or not name.startswith("/"):
                known = name if name in documented else name.removeprefix("sim/")
                found[known] = kinds[0].replace("/msg/", "/")
        return found

    graph.wait_for(lambda: set(running()) >= set(expected))
    assert running() == expected
