"""The page in headless Chromium, against the real running demo."""

import io
import os
import re
import shutil
import signal
from pathlib import Path
from urllib.parse import urlsplit

import numpy as np
import pytest

pytest.importorskip("viser", reason="the extra [console] is not installed")
pytest.importorskip("rclpy", reason="ROS 2 is not installed")
pytest.importorskip("playwright.sync_api", reason="playwright is not installed")

from live import LiveGraph
from PIL import Image
from playwright import sync_api as browsing
from sensor_msgs.msg import JointState

from benchmarks.console_pages import address_in
from bionic_arm_transfer.learning.model_file import identity
from bionic_arm_transfer.nodes.messages import status_values

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
OFFLINE = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]
SETTINGS = [
    "console.port=0",
    "console.countdown=3.5",
    "sim_person.occlusion=false",
    # Drawing in software starves the graph, which must not stop the arm here.
    "bridge.simulated=true",
    "bridge.input_timeout=2",
    "bridge.arm_timeout=2",
    "bridge.following_error=1",
    # Small searches: the flow is under test, not the models.
    "swarm.trees=[4,4]",
    "swarm.rows_per_tree=300",
    "mmg_training.population=4",
    "mmg_training.iterations=1",
    "mmg_training.targets=[shoulder_flexion]",
]

pytestmark = [pytest.mark.live, pytest.mark.skipif(not CHROMIUM, reason="no chromium on PATH")]
expect = browsing.expect
expect.set_options(timeout=120_000)


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    graph = LiveGraph(tmp_path_factory.mktemp("demo"))
    try:
        graph.run("demo", "--source", "fallback", *(f"--set={line}" for line in SETTINGS))
        for node in ("angles", "mmg_angles", "bridge", "sim_arm", "recorder", "trainer"):
            graph.says(node, timeout=240)
        graph.address = graph.wait_for(lambda: address_in(graph.output("command")), 240)
        yield graph
        assert graph.output("command").count(graph.address) == 1
    finally:
        graph.close()


@pytest.fixture(scope="module")
def page(demo):
    with browsing.sync_playwright() as playwright:
        flags = [
            *OFFLINE,
            "--disable-gpu",
            "--disable-quic",
            "--no-first-run",
            "--enable-unsafe-swiftshader",
        ]
        browser = playwright.chromium.launch(executable_path=CHROMIUM, args=flags)
        page = browser.new_context(viewport={"width": 1366, "height": 650}).new_page()
        page.set_default_timeout(120_000)
        page.requested, errors = [], []
        page.on("request", lambda request: page.requested.append(request.url))
        page.on("websocket", lambda socket: page.requested.append(socket.url))
        page.on("pageerror", errors.append)
        page.goto(demo.address)
        show_scene(page, False)
        yield page
        browser.close()
        assert not errors


def show_scene(page, shown):
    """Without a graphics card the scene takes both cores, so it is drawn only when looked at."""
    page.locator("#scene").evaluate("(scene, shown) => { scene.hidden = !shown }", shown)


def press(page, control, until, words):
    """Press as an operator would: again, if a busy machine made the console or a node refuse."""
    for _ in range(10):
        page.click(control)
        outcome = page.locator(until, has_text=re.compile(words))
        try:
            return outcome.wait_for(timeout=12_000)
        except browsing.TimeoutError:
            print(page.inner_text("#status"), page.inner_text("#answer"))
    pytest.fail(f"{control} did not lead to '{words}'.")


def engage(page):
    if page.is_enabled("#reset"):
        page.click("#reset")
    if not re.match("Following|Catching up", page.inner_text("#word")):
        press(page, "#engage", "#word", "Following|Catching up")


def travel(demo, seconds):
    """Return how far the arm's busiest joint moves in the next seconds, in rad."""
    states = demo.collect(JointState, "sim/joint_states")
    demo.wait_for(lambda: len(states) > 100 * seconds)
    demo.destroy_subscription(list(demo.subscriptions)[-1])
    return np.ptp([state.position for state in states], axis=0).max()


def robot_pixels(page):
    """Return where the left half of the 3D view is as bright as only the robot is."""
    box = page.locator("#scene").bounding_box()
    clip = {
        "x": box["x"],
        "y": box["y"] + 50,
        "width": box["width"] / 2,
        "height": box["height"] - 90,
    }
    picture = Image.open(io.BytesIO(page.screenshot(clip=clip)))
    return np.array(picture.convert("L")) > 130


def test_calibrate_and_engage_move_the_arm_in_the_scene_and_stop_halts_it(demo, page):
    page.click("#calibrate")
    expect(page.locator("#calibration")).to_contain_text("right arm straight forward")
    demo.says("sim_person", "calibration")
    expect(page.locator("#calibration")).to_be_hidden()
    if "Calibrated" not in page.inner_text("#answer"):
        press(page, "#calibrate", "#answer", "Calibrated")
    assert travel(demo, 0.3) < 1e-3

    show_scene(page, True)
    demo.wait_for(lambda: robot_pixels(page).sum() > 500, 120)
    before = robot_pixels(page)
    engage(page)
    demo.wait_for(lambda: travel(demo, 0.5) > 0.1, 120)
    demo.wait_for(lambda: (robot_pixels(page) & ~before).sum() > 300, 120)
    show_scene(page, False)
    expect(page.locator("#tiles output").first).to_contain_text("°")
    expect(page.locator("#tiles output").last).to_contain_text("m/s²")
    expect(page.locator("#nodes tr", has_text="marker_filter")).to_contain_text(
        re.compile(r"\d\.\d")
    )

    page.click("#stop")
    expect(page.locator("#word")).to_have_text("Stopped")
    demo.wait_for(lambda: status_values(demo.states[-1])["engaged"] == "False")
    demo.wait_for(lambda: travel(demo, 1) < 1e-3, 30)
    expect(page.locator("#engage")).to_be_disabled()


@pytest.mark.parametrize("focus, key", [("#engage", "Space"), ("#scene", "Escape")])
def test_a_key_stops_wherever_the_focus_is(demo, page, focus, key):
    page.keyboard.press("Escape")
    press(page, "#reset", "#answer", "The stop was reset")
    expect(page.locator("#engage")).to_be_enabled()
    show_scene(page, focus == "#scene")
    (page.click if focus == "#scene" else page.focus)(focus)
    page.keyboard.press(key)
    show_scene(page, False)
    expect(page.locator("#word")).to_have_text("Stopped")


def test_hiding_markers_changes_the_status(demo, page):
    page.select_option("#source", "mocap")
    page.locator("#speed").fill("80")
    demo.wait_for(lambda: {"mocap", "0.8"} <= set(status_values(demo.states[-1]).values()))
    engage(page)
    page.click("#simulation-tab")
    press(page, "#hide [value=Palm2]", "#markers", "Palm2: reconstructed")
    assert demo.configure("sim_person", {"hide": ["Shoulder", "Elbow", "Wrist"]}).successful
    expect(page.locator("#status")).to_contain_text(re.compile(r"Holding: .*Elbow hidden for \d"))
    expect(page.locator("#markers")).to_contain_text("Elbow: hidden")
    assert demo.configure("sim_person", {"hide": [""]}).successful
    expect(page.locator("#advice")).to_contain_text("press Engage")


def test_both_models_are_recorded_trained_reviewed_and_used(demo, page):
    assert demo.call("bridge/disengage").success
    assert demo.configure("sim_person", {"action": "front_raise"}).successful
    page.click("text=Train a model")
    for takes in (1, 2):
        press(page, "#record-take", "#record-take", "Finish")
        demo.wait_for(lambda: float(status_values(demo.health["recorder"]).get("seconds", 0)) > 7)
        page.click("#record-take")
        expect(page.locator("#takes li")).to_have_count(takes)
        demo.says("recorder", "Recorded")
    for kind, node in {"mocap": "angles", "mmg": "mmg_angles"}.items():
        page.select_option("#kind", kind)
        press(page, "#train", "#answer", "Training has started")
        expect(page.locator("#score:not(:empty), #job.refused")).to_contain_text(
            "R²", timeout=240_000
        )
        output = re.search(r"Saved (\S+);", demo.says("trainer", f"{kind}_").message)[1]
        press(page, "#use", "#in-use", Path(output).name)
        demo.wait_for(lambda: status_values(demo.health[node])["model"] == identity(Path(output)))  # noqa: B023


def test_names_are_shown_as_text(page, tmp_path):
    name = "<img src=x onerror=alert(1)> **a**"
    (tmp_path / name).mkdir()
    page.click("text=Train a model")
    page.fill("#earlier", str(tmp_path / name))
    page.press("#earlier", "Enter")
    expect(page.locator("#takes")).to_contain_text(name)
    expect(page.locator("#answer")).to_contain_text(name)
    assert page.locator("img").count() == 0


def test_a_page_that_hears_nothing_does_not_look_alive(demo, page):
    console = demo.pid("console")
    os.kill(console, signal.SIGSTOP)
    try:
        expect(page.locator("#word")).to_have_text("No connection")
        assert page.locator("#main").evaluate("main => main.inert")
    finally:
        os.kill(console, signal.SIGCONT)
    expect(page.locator("#word")).not_to_have_text("No connection")


def test_the_page_fits_a_laptop_asks_no_other_host_and_needs_the_secret(demo, page):
    expect(page.locator("#stop")).to_be_in_viewport(ratio=1)
    assert page.evaluate("document.documentElement.scrollHeight <= innerHeight")
    ours = urlsplit(demo.address).netloc
    remote = [url for url in page.requested if not url.startswith(("blob:", "data:"))]
    assert {urlsplit(url).netloc for url in remote} == {ours}

    stranger = page.context.new_page()
    assert stranger.goto(f"http://{ours}/").status == 403
    opens = """url => new Promise(done => Object.assign(new WebSocket(url),
        {onopen: () => done(true), onerror: () => done(false)}))"""
    assert not stranger.evaluate(opens, f"ws://{ours}/live")
    assert stranger.evaluate(opens, f"{demo.address.replace('http', 'ws', 1)}live")
