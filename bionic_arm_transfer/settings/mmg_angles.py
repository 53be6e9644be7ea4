"""Settings of the node that turns accelerations into joint angles."""

from dataclasses import dataclass

from .base import Settings, setting


@dataclass(frozen=True)
class MmgAnglesSettings(Settings):
    """Which model estimates the angles."""

    model: str = setting(
        "",
        "Model file from `bionic-arm train mmg`. A new one is refused while the arm is engaged.",
        live=True,
        path=True,
    )
    simulated: bool = setting(
        False,
        "Whether the sensors are simulated. Only then is a model of simulated data accepted, "
        "and an empty `model` means the shipped demo model.",
    )
