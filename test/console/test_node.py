"""The console's own process, without a browser."""

import json
import socket
import sys
from http.client import HTTPConnection
from urllib.parse import urlsplit

import psutil
import pytest

pytest.importorskip("viser", reason="the extra [console] is not installed")
pytest.importorskip("rclpy", reason="ROS 2 is not installed")

from rcl_interfaces.msg import Log
from std_msgs.msg import String
from std_srvs.srv import Trigger
from websockets.exceptions import InvalidStatus

from benchmarks.console_pages import address_in, open_socket
from bionic_arm_transfer.control.urdf import description_text
from bionic_arm_transfer.nodes import qos
from bionic_arm_transfer.settings.robot import RobotSettings


def start(graph, parameters):
    process = graph.start("console", parameters)
    graph.says("console", timeout=240)
    return process, address_in(graph.output("console"))


def get(address, path, **headers):
    connection = HTTPConnection(urlsplit(address).netloc, timeout=60)
    connection.request("GET", path, headers=headers)
    return connection.getresponse()


def test_only_the_printed_address_opens_it_and_the_secret_goes_nowhere_else(graph):
    logs = graph.collect(Log, "/rosout")
    stops = []
    graph.create_service(Trigger, "bridge/stop", lambda _, answer: stops.append(1) or answer)
    with socket.create_server(("127.0.0.1", 0)) as taken:
        process, address = start(graph, {"port": taken.getsockname()[1]})
        assert urlsplit(address).port != taken.getsockname()[1]
    path, console = urlsplit(address).path, psutil.Process(process.pid)
    listening = [c.laddr for c in console.net_connections("tcp") if c.status == "LISTEN"]
    assert listening == [("127.0.0.1", urlsplit(address).port)]

    page = get(address, path)
    assert page.status == 200
    assert "frame-ancestors 'self'" in page.headers["Content-Security-Policy"]
    assert get(address, path.rstrip("/")).headers["Location"] == path
    assert get(address, f"{path}../access.py").status == 404
    for refused in (
        get(address, "/"),
        get(address, "/console.js"),
        get(address, path, Host="site.example"),
        get(address, path, Origin="http://site.example"),
    ):
        assert refused.status == 403
        assert path.strip("/") not in refused.read().decode()
    for name in ("live", "scene"):
        with pytest.raises(InvalidStatus, match="403"):
            open_socket(address.replace(path, "/"), name)
        with pytest.raises(InvalidStatus, match="403"):
            open_socket(address, name, origin="http://site.example")

    with open_socket(address, "live") as live:
        graph.wait_for(lambda: stops or live.send('{"do": "stop"}'))
    parameters = [graph.health["console"], logs, console.cmdline(), console.environ()]
    assert path.strip("/") not in repr(parameters)
    process.terminate()
    assert process.wait(30) == 0
    assert graph.output("console").split() == ["Open", "the", "console:", address]


def test_the_robot_may_come_later_from_a_topic(graph, tmp_path):
    settings = tmp_path / "lab.yaml"
    settings.write_text("bridge: {robot: {topic: robot_description}}")
    _, address = start(graph, {"port": 0, "settings_file": settings})
    graph.says("console", "Waiting for the robot's description")
    descriptions = graph.create_publisher(String, "robot_description", qos.LATCHED)
    descriptions.publish(String(data="<html/>"))
    graph.says("console", "not a URDF")
    descriptions.publish(String(data=description_text(RobotSettings())))
    graph.says("console", "No page is open")
    with open_socket(address, "live") as live:
        live.send('{"do": "look"}')
        view = json.loads(live.recv(60))
    assert len(view["joints"]["robot"]) == 7
    assert view["headline"]["word"] == "Starting"


def test_without_viser_the_graph_runs_on_and_says_what_to_install(graph, tmp_path, monkeypatch):
    (tmp_path / "sitecustomize.py").write_text("import sys; sys.modules['viser'] = None")
    monkeypatch.setenv("PYTHONPATH", ":".join([str(tmp_path), *sys.path]))
    graph.run("demo")
    graph.wait_for(lambda: "pip install '.[console]'" in graph.output("command"), 240)
    graph.says("bridge", timeout=240)
    graph.observe(0.5)
    assert graph.processes["command"].poll() is None
