"""Settings of the trainer node."""

from dataclasses import dataclass

from .base import Settings, setting
from .swarm import SwarmSettings


@dataclass(frozen=True)
class TrainerSettings(Settings):
    """What the next job trains on, and where it saves the model."""

    recordings: tuple[str, ...] = setting(
        (), "Recordings, bags or folders of them to train on.", live=True, path=True
    )
    output: str = setting(
        "", "Model file to write; empty is a new, dated file in ROS_HOME.", live=True, path=True
    )
    settings_file: str = setting(
        "", "Settings file that jobs use, as with `train --config`.", live=True, path=True
    )
    overrides: tuple[str, ...] = setting(
        (), "Changes to those settings, each node.key=value, as with `train --set`.", live=True
    )
    swarm: SwarmSettings = setting(SwarmSettings(), "The swarm that tunes the mocap forests.")
