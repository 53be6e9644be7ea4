"""Settings of MMG training."""

from dataclasses import dataclass
from typing import Literal

from .base import Settings, setting


@dataclass(frozen=True)
class MmgTrainingSettings(Settings):
    """Where the labels come from, which features are used, and how the model is tuned."""

    targets: tuple[str, ...] = setting(
        (), "Columns or joints to estimate. Empty: every labelled joint that can be learned."
    )
    labels: Literal["auto", "imu", "mocap"] = setting(
        "auto", "Whose angles in a bag are the labels; auto prefers mocap to the IMU."
    )
    label_files: tuple[str, ...] = setting(
        (),
        "For each recording, a CSV of labels on the same clock, as `bionic-arm angles` writes.",
        path=True,
    )
    update: str = setting(
        "", "A model to update quickly with the recordings, instead of training anew.", path=True
    )
    new_nodes: int = setting(40, "Enhancement nodes that a quick update adds.", low=0, high=500)
    inputs: Literal["all", "vibration", "gravity"] = setting(
        "all", "Features to learn from: muscle vibration, slow gravity and motion, or both."
    )
    envelope_order: int = setting(2, "Order of the envelope's low-pass filter.", low=1, high=4)
    population: int = setting(16, "Slime moulds that search for hyper-parameters.", low=4, high=200)
    iterations: int = setting(15, "Rounds of the slime mould search.", low=1, high=1000)
    seed: int = setting(0, "Seed of the random nodes and of the search.", low=0, high=2**31 - 1)
