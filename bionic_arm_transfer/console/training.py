"""The guided flow for both models: record takes, train on them, review the score, use the model."""

import json
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from ..errors import InputError
from ..settings.config import Config
from .stack import Answer, Reports, Requests

ESTIMATORS = {"mocap": "angles", "mmg": "mmg_angles"}

# A mocap model's scores beside its R2: the words for each, and its format.
_GAP_SCORES = {
    "gap_rms_deg": ("Error while a marker is hidden", "{:.1f}°"),
    "gap_frames_trusted": ("Hidden frames followed", "{:.0%}"),
}


class TrainingFlow:
    """Keeps this run's takes and the models in use, and drives the trainer."""

    def __init__(
        self, config: Config, reports: Reports, requests: Requests, say: Callable[[Answer], None]
    ) -> None:
        self._reports, self._requests, self._say = reports, requests, say
        self._first_models = {"mocap": config.angles.model, "mmg": config.mmg_angles.model}
        self._models = dict(self._first_models)
        self._takes: dict[str, float | None] = {}

    def watch_recorder(self) -> None:
        """Note the recording that is being made, whoever started it."""
        recorder = self._reports.of("recorder")
        if path := recorder.values.get("path"):
            self._takes[path] = recorder.number("seconds") or self._takes.get(path)

    def add(self, name: str) -> None:
        """Offer an earlier recording, or a folder of them, as a take."""
        try:
            path = Path(name.strip()).expanduser().absolute()
            found = bool(name.strip()) and path.exists()
        except (OSError, RuntimeError, ValueError):
            found = False
        if not found:
            raise InputError(f"There is no file or folder '{name}'.")
        self._takes.setdefault(str(path), None)
        self._say(Answer(True, f"Added {path}."))

    def train(self, kind: str, takes: Sequence[object], update: bool) -> None:
        """Train a model on some of the takes, or ``update`` the MMG model in use with them."""
        chosen = [take for take in self._finished_takes() if take in takes]
        if not chosen:
            raise InputError("Record a take first, and tick the takes to train on.")
        earlier = self._models[kind] if update and kind == "mmg" else ""

        def start(answer: Answer) -> None:
            if answer.accepted:
                self._requests.call(f"trainer/train_{kind}", started)
            else:
                self._say(answer)

        def started(answer: Answer) -> None:
            self._say(Answer(True, "Training has started.") if answer.accepted else answer)

        self._requests.configure("trainer", {"recordings": chosen, "update": earlier}, start)

    def use(self, kind: str) -> None:
        """Put the model that was just trained to use."""
        job = self._reports.training
        if job.name != "done" or job.values.get("job") != kind:
            raise InputError("Train a model first.")
        path = job.values["output"]
        keep = f"To keep it for later runs, set {ESTIMATORS[kind]}.model to its path."
        self._load(kind, path, f"The new model is in use. {keep}")

    def revert(self, kind: str) -> None:
        """Go back to the model with which the run began."""
        self._load(kind, self._first_models[kind], "The model from the settings is in use again.")

    def view(self) -> dict[str, Any]:
        """Return what the page shows of the flow."""
        job = self._reports.training
        scores = json.loads(job.values.get("scores", "{}"))
        return {
            "takes": [
                {"path": path, "name": Path(path).name, "seconds": self._takes[path]}
                for path in self._finished_takes()
            ],
            "models": self._models,
            "changed": {
                kind: self._models[kind] != self._first_models[kind] for kind in ESTIMATORS
            },
            "state": job.name,
            "kind": job.values.get("job", ""),
            "message": job.message,
            "progress": job.number("progress"),
            "output": job.values.get("output", ""),
            "r2": job.number("validation_r2"),
            "scores": _score_rows(scores),
            "notes": [*job.values.get("notes", "").splitlines(), *scores.get("notes", ())],
        }

    def _finished_takes(self) -> list[str]:
        recorder = self._reports.of("recorder").values
        unfinished = recorder.get("path") if recorder.get("recording") == "True" else None
        return [path for path in self._takes if path != unfinished]

    def _load(self, kind: str, path: str, success: str) -> None:
        def loaded(answer: Answer) -> None:
            if answer.accepted:
                self._models[kind] = path
            self._say(Answer(True, success) if answer.accepted else answer)

        self._requests.configure(ESTIMATORS[kind], {"model": path}, loaded)


def _score_rows(scores: dict[str, Any]) -> list[tuple[str, str]]:
    by_joint = scores.get("validation_r2_by_target", {})
    return [
        *((f"R² of {joint}", f"{score:.2f}") for joint, score in by_joint.items()),
        *(
            (words, form.format(scores[key]))
            for key, (words, form) in _GAP_SCORES.items()
            if key in scores
        ),
    ]
