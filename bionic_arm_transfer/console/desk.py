"""The operator's desk: what each control does, and what the page is told. It reads no clock."""

import re
from collections.abc import Mapping
from typing import Any, TypeVar

from ..errors import InputError
from ..settings.config import Config
from ..simulation.exercises import EXERCISES
from ..simulation.person import ACTIONS
from .headline import Headline, Narrator
from .stack import Answer, Reports, Requests
from .training import ESTIMATORS, TrainingFlow

Value = TypeVar("Value")

# Actions that are one call of a service.
_SERVICES = {
    "stop": "bridge/stop",
    "disengage": "bridge/disengage",
    "engage": "bridge/engage",
    "reset": "bridge/reset",
    "start_recording": "recorder/start",
    "end_recording": "recorder/stop",
    "cancel_training": "trainer/cancel",
    "pause": "player/pause",
    "resume": "player/resume",
}
# Actions that set one parameter: its node, its type, and the words for success.
_PARAMETERS = {
    "speed": ("bridge", float, "The speed is set."),
    "source": ("bridge", str, "The source is set."),
    "action": ("sim_person", str, "The simulated person changes action."),
    "hide": ("sim_person", list, "The hidden markers are set."),
}
SERVICES = (*_SERVICES.values(), "angles/calibrate", "trainer/train_mocap", "trainer/train_mmg")
CONFIGURED_NODES = ("bridge", "sim_person", "trainer", *ESTIMATORS.values())

# Seconds. A press on an older view than this was meant for a situation that may have passed.
_OLDEST_VIEW = 3.0
_AT_REST = ("Ready", "Not ready", "Holding")
_ALWAYS_SAFE = ("stop", "disengage")


class Desk:
    """Carries out the pages' actions. All pages share it, and see the same."""

    def __init__(
        self, config: Config, countdown: float, reports: Reports, requests: Requests
    ) -> None:
        self._config, self._countdown = config, countdown
        self._reports, self._requests = reports, requests
        self._narrator = Narrator(reports)
        self._training = TrainingFlow(config, reports, requests, self._say)
        self._answer = Answer(True, "")
        self._calibrate_at: float | None = None
        self._interrupted_action = ""
        self._headline = self._narrator.headline(0.0)

    def act(self, action: Mapping[str, Any], now: float) -> None:
        """Carry out an action. ``do`` names it, and ``seen`` is the time of the page's view."""
        name = action["do"]
        try:
            if (
                name not in _ALWAYS_SAFE
                and not 0 <= now - _get(action, "seen", float) < _OLDEST_VIEW
            ):
                raise InputError("The page was out of date, so nothing was done. Try again.")
            self._act(name, action, now)
        except InputError as refusal:
            self._say(Answer(False, str(refusal)))

    def step(self, now: float) -> None:
        """Follow the reports and the countdown, whether or not a page is open."""
        self._headline = self._narrator.headline(now)
        if self._calibrate_at is not None and self._headline.word in _AT_REST:
            self._headline = Headline("Calibrating", "take the pose, and hold it", "", "ready")
        self._training.watch_recorder()
        if self._calibrate_at is not None and now >= self._calibrate_at:
            self._call("angles/calibrate")
            self._end_countdown()

    def view(self, now: float) -> dict[str, Any]:
        """Return all that the page shows in words and controls."""
        reports = self._reports
        nodes = {name: reports.current(name, now) for name in reports.nodes}
        return {
            "time": now,
            "headline": self._headline._asdict(),
            "state": reports.state.name if reports.is_alive("bridge", now) else "",
            "bridge": dict(reports.state.values),
            "nodes": {
                name: {
                    "level": node.level,
                    "message": _in_buttons(node.message),
                    "values": dict(node.values),
                }
                for name, node in nodes.items()
            },
            "answer": self._answer._asdict(),
            "countdown": None if self._calibrate_at is None else self._calibrate_at - now,
            "side": self._config.angles.side,
            "actions": ["all", "rest", "calibration", *ACTIONS, *EXERCISES],
            "training": self._training.view(),
        }

    def _act(self, name: str, action: Mapping[str, Any], now: float) -> None:
        if name in _SERVICES:
            if name == "engage" and self._calibrate_at is not None:
                raise InputError("Wait for the calibration, or cancel it.")
            self._call(_SERVICES[name])
            if name == "stop":
                self._end_countdown()
        elif name in _PARAMETERS:
            self._configure(name, action)
        elif name == "calibrate":
            self._begin_countdown(now)
        elif name == "cancel_calibration":
            self._end_countdown()
            self._say(Answer(True, "The calibration was cancelled."))
        elif name == "add_take":
            self._training.add(_get(action, "value", str))
        elif name == "train":
            takes, update = _get(action, "takes", list), _get(action, "update", bool)
            self._training.train(_model_kind(action), takes, update)
        elif name == "use_model":
            self._training.use(_model_kind(action))
        elif name == "revert_model":
            self._training.revert(_model_kind(action))
        else:
            raise InputError(f"There is no action '{name}'.")

    def _say(self, answer: Answer) -> None:
        self._answer = answer._replace(message=_in_buttons(answer.message))

    def _call(self, service: str) -> None:
        # This stays on the page if the node never answers.
        self._say(Answer(True, f"Waiting for an answer from {service}…"))
        self._requests.call(service, self._say)

    def _configure(self, name: str, action: Mapping[str, Any]) -> None:
        node, kind, success = _PARAMETERS[name]
        value: Any = _get(action, "value", kind)
        if kind is list:
            value = [str(entry) for entry in value] or [""]  # ROS cannot type an empty list.
        self._requests.configure(
            node,
            {name: value},
            lambda answer: self._say(Answer(True, success) if answer.accepted else answer),
        )

    def _begin_countdown(self, now: float) -> None:
        if not self._reports.is_alive("angles", now):
            raise InputError("Only motion capture is calibrated, and its node is not running.")
        if self._calibrate_at is None:
            self._interrupted_action = self._reports.of("sim_person").values.get("action", "")
        self._calibrate_at = now + self._countdown
        self._say(Answer(True, "Take the calibration pose."))
        # Otherwise the robot would follow the person into the pose.
        self._requests.call("bridge/disengage", lambda answer: None)
        self._direct_simulated_person("calibration")

    def _end_countdown(self) -> None:
        if self._calibrate_at is not None:
            self._calibrate_at = None
            self._direct_simulated_person(self._interrupted_action)

    def _direct_simulated_person(self, action: str) -> None:
        if self._interrupted_action:
            self._requests.configure("sim_person", {"action": action}, lambda answer: None)


def _in_buttons(message: str) -> str:
    """Return a node's sentence with the page's buttons in place of the bridge's services."""
    return re.sub(r"call bridge/(\w+)", lambda found: f"press {found[1].capitalize()}", message)


def _get(action: Mapping[str, Any], key: str, kind: type[Value]) -> Value:
    value: Any = action.get(key)
    if kind is float and type(value) is int and abs(value) < 2**53:
        value = float(value)  # JavaScript writes 1.0 as 1.
    if not isinstance(value, kind):
        raise InputError(f"The page sent no usable '{key}'. Reload it.")
    return value


def _model_kind(action: Mapping[str, Any]) -> str:
    kind = _get(action, "kind", str)
    if kind not in ESTIMATORS:
        raise InputError(f"There is no model '{kind}'.")
    return kind
