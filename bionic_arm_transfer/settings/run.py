"""What is asked of one run of a graph, as options of a command or as launch arguments."""

import re
from dataclasses import dataclass
from typing import Literal

from ..errors import InputError
from .base import Settings, setting


@dataclass(frozen=True)
class RunSettings(Settings):
    """The choices that belong to a run and not to a lab's set-up."""

    namespace: str = setting("", "Namespace of the nodes; a second one gives a second arm.")
    headless: bool = setting(False, "Start neither the console nor RViz.")
    record: bool = setting(False, "Record a bag from the start.")
    part: Literal["all", "sources", "arm"] = setting(
        "all", "On two computers, this one's half: 'sources' (up to the angles) or 'arm'."
    )
    use_sim_time: bool = setting(
        False, "Follow /clock, as another bag player publishes it. Simulated arm only."
    )
    recording: str = setting("", "The capture file or bag to replay.")
    calibration: str = setting("", "A recording of the calibration pose, or a saved calibration.")
    rate: float = setting(1.0, "Speed of the replay; 1 is real time.", low=0.01, high=100.0)
    loop: bool = setting(False, "Start the replay again at its end.")
    start: float = setting(0.0, "Seconds to skip at the replay's beginning.", low=0.0)
    paused: bool = setting(False, "Hold the replay until player/resume is called.")
    real_arm: bool = setting(
        False, "Replay to the real arm, which the operator must engage; never above 1x."
    )

    @property
    def console(self) -> bool:
        """Whether the operator's page is served."""
        return not self.headless

    def check(self) -> None:
        """Refuse a namespace that ROS would not take."""
        if not re.fullmatch(r"/?([A-Za-z]\w*(/[A-Za-z]\w*)*)?", self.namespace, re.ASCII):
            raise InputError(
                f"namespace: {self.namespace!r} must be letters, digits and underscores, "
                "starting with a letter."
            )
