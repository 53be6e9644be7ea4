"""Settings of the trainer node."""

from dataclasses import dataclass

from .base import Settings, setting


@dataclass(frozen=True)
class TrainerSettings(Settings):
    """What the next job trains on, and where it saves the model."""

    recordings: tuple[str, ...] = setting(
        (), "Recordings, bags or folders of them to train on.", live=True, path=True
    )
    output: str = setting(
        "", "Model file to write; empty for a new, dated one under ROS_HOME.", live=True, path=True
    )
    update: str = setting(
        "", "An MMG model to update quickly, instead of training anew.", live=True, path=True
    )
    settings_file: str = setting(
        "", "The settings file of jobs, as with `train --config`.", live=True, path=True
    )
    overrides: tuple[str, ...] = setting(
        (), "Changes to those settings, each section.key=value, as with `train --set`.", live=True
    )
    niceness: int = setting(
        19, "How far below the node's own a job's priority is.", low=1, high=19, live=True
    )
