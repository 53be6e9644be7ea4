"""Trains models on request, in a child process, while the arm keeps running."""

import json
import time
from pathlib import Path
from typing import Any, Literal

from diagnostic_msgs.msg import DiagnosticStatus

from ..errors import InputError
from ..files import stored
from ..learning.model_file import check_output
from ..settings.config import Config, load_config, overridden
from ..settings.trainer import TrainerSettings
from ..workflows.training_job import Request, TrainingJob
from . import qos
from .base import OK, WARN, Health, StackNode
from .messages import to_status

_POLL_PERIOD = 0.1
_MOST_NOTES = 20


class TrainerNode(StackNode[TrainerSettings]):
    """Runs one job at a time, and says on ``trainer/status`` how it goes."""

    def __init__(self) -> None:
        super().__init__("trainer", TrainerSettings())
        self._job: TrainingJob | None = None
        self._number = 0
        self._published: DiagnosticStatus | None = None
        self._status = self.create_publisher(DiagnosticStatus, "trainer/status", qos.LATCHED)
        self.offer("trainer/train_mocap", lambda: self._start("mocap"))
        self.offer("trainer/train_mmg", lambda: self._start("mmg"))
        self.offer("trainer/cancel", self._cancel)
        self.loop.every(_POLL_PERIOD, self._update)
        self._update()

    def health(self) -> Health:
        """Say how the latest job goes or went."""
        job = self._job
        if job is None:
            return Health(OK, "Idle: set recordings, then call train_mocap or train_mmg.")
        kind, _, output, _ = job.request
        if job.state == "running":
            return Health(OK, f"Training the {kind} model: {job.progress:.0%}.")
        if job.state == "done":
            return Health(OK, f"Saved {output}; validation R2 {job.scores['validation_r2']:.3f}.")
        if job.state == "cancelled":
            return Health(OK, "Training was cancelled.")
        return Health(WARN, job.error)

    def close(self) -> None:
        """End the job."""
        if self._job:
            self._job.close()
            self._update()

    def _start(self, kind: Literal["mocap", "mmg"]) -> str:
        self._update()
        if self._job and self._job.state == "running":
            raise InputError("A job is running. Wait for it, or call trainer/cancel.")
        try:
            request = self._request(kind)
            self._job = TrainingJob(request, self.settings.niceness)
        except (OSError, RuntimeError) as error:
            raise InputError(f"Cannot start the job: {error}") from error
        self._number += 1
        self._update()
        return f"Training {request.output}; follow it on trainer/status."

    def _request(self, kind: Literal["mocap", "mmg"]) -> Request:
        settings = self.settings
        recordings = [_path(name) for name in settings.recordings if name]
        if not recordings:
            raise InputError("Set the trainer's parameter 'recordings' first.")
        for recording in recordings:
            if not recording.exists():
                raise InputError(f"Cannot read {recording}: no such file or folder.")
        dated = stored("models", time.strftime(f"{kind}_%Y-%m-%d_%H-%M-%S.npz"))
        output = _path(settings.output) if settings.output else dated
        check_output(output)
        config = load_config(_path(settings.settings_file)) if settings.settings_file else Config()
        update = [f"mmg_training.update={settings.update}"] if settings.update else []
        return Request(kind, recordings, output, overridden(config, [*settings.overrides, *update]))

    def _cancel(self) -> str:
        self._update()
        if not (self._job and self._job.state == "running"):
            raise InputError("No job is running.")
        self._job.cancel()
        return "Cancelling."

    def _update(self) -> None:
        job = self._job
        values: dict[str, Any] = {"number": self._number}
        if job:
            job.poll()
            values |= {
                "job": job.request.kind,
                "progress": round(job.progress, 3),
                "output": job.request.output,
                "notes": "\n".join(job.notes[:_MOST_NOTES]),
                "pid": job.pid,
            }
        if job and job.state == "done":
            values |= {
                "validation_r2": job.scores["validation_r2"],
                "scores": json.dumps(job.scores),
            }
        level, message, _ = self.health()
        status = to_status(job.state if job else "idle", level, message, values)
        if status != self._published:
            self._published = status
            self._status.publish(status)


def _path(name: str) -> Path:
    return Path(name).expanduser().absolute()


NODE = TrainerNode
