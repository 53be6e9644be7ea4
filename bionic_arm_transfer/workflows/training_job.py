"""A training job in a low-priority child process, which reports back and dies with its parent.

The parent sends the request as one line of JSON and keeps the pipe open. The child answers with
lines of JSON, and stops as soon as that pipe closes, however the parent ended.
"""

import json
import os
import signal
import subprocess
import sys
import threading
import time
import traceback
from contextlib import suppress
from pathlib import Path
from typing import Any, Literal, NamedTuple

from ..errors import InputError
from ..settings.base import changed, differences
from ..settings.config import Config

# Seconds for a cancelled job to remove a half-written file, before it is killed.
_GRACE = 0.7


class Request(NamedTuple):
    """What to train: the arguments of ``train_mocap`` or ``train_mmg``."""

    kind: Literal["mocap", "mmg"]
    recordings: list[Path]
    output: Path
    config: Config


class TrainingJob:
    """The parent's side. ``poll`` brings the attributes up to date, and never waits.

    Attributes:
        request: What was asked for.
        state: "running", and then "done", "failed" or "cancelled".
        progress: The fraction done.
        notes: Sentences on files passed over and things assumed.
        scores: The saved model's, once done.
        error: Why the job failed.
    """

    def __init__(self, request: Request, niceness: int) -> None:
        self.request = request
        self.state = "running"
        self.progress = 0.0
        self.notes: list[str] = []
        self.scores: dict[str, Any] = {}
        self.error = ""
        self._unread = b""
        self._kill_time: float | None = None
        self._process = subprocess.Popen(
            [sys.executable, "-m", __name__],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            bufsize=0,
        )
        assert self._process.stdin and self._process.stdout
        self._lifeline, self._reports = self._process.stdin, self._process.stdout
        # Before the child has the request, so that every thread it starts inherits the priority.
        os.setpriority(os.PRIO_PROCESS, self.pid, os.nice(0) + niceness)
        os.set_blocking(self._reports.fileno(), False)
        kind, recordings, output, config = request
        line = json.dumps([kind, recordings, output, differences(config)], default=os.fspath)
        with suppress(BrokenPipeError):
            self._lifeline.write(f"{line}\n".encode())

    @property
    def pid(self) -> int:
        """The child's process id."""
        return self._process.pid

    def poll(self) -> None:
        """Take in what the child has reported, and note if it has ended."""
        if self.state != "running":
            return
        if self._kill_time is not None and time.monotonic() > self._kill_time:
            self._process.kill()
        status = self._process.poll()
        *lines, self._unread = (self._unread + (self._reports.read() or b"")).split(b"\n")
        for report in map(json.loads, lines):
            self.progress = report.get("progress", self.progress)
            self.notes += report.get("notes", [])
            self.scores = report.get("scores", self.scores)
            self.error = report.get("error", self.error)
        if status is not None:
            self._finish(status)

    def cancel(self) -> None:
        """Have the job stop within a second. If it has already saved its model, it ends as done."""
        self._process.terminate()
        self._kill_time = self._kill_time or time.monotonic() + _GRACE

    def close(self) -> None:
        """Cancel the job and wait until the child is gone."""
        self.cancel()
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(_GRACE)
        self._process.kill()
        self._process.wait()
        self.poll()

    def _finish(self, status: int) -> None:
        self._lifeline.close()
        self._reports.close()
        if self.scores:
            self.state, self.progress = "done", 1.0
        elif self._kill_time is not None:
            self.state = "cancelled"
        else:
            cause = signal.strsignal(-status) if status < 0 else f"exit status {status}"
            self.state = "failed"
            self.error = self.error or f"The training process ended unexpectedly ({cause})."


def _serve() -> None:
    """Be the child: run the request that arrives on standard input."""
    reports, sys.stdout = sys.stdout, sys.stderr

    def report(**values: Any) -> None:
        print(json.dumps(values), file=reports, flush=True)

    def stop_with_parent() -> None:
        os.read(sys.stdin.fileno(), 1)
        os.kill(os.getpid(), signal.SIGTERM)
        time.sleep(_GRACE)
        os._exit(1)

    try:
        signal.signal(signal.SIGTERM, signal.default_int_handler)
        kind, recordings, output, settings = json.loads(sys.stdin.readline())
        threading.Thread(target=stop_with_parent, daemon=True).start()
        arguments = (
            [Path(recording) for recording in recordings],
            Path(output),
            changed(Config(), settings),
            lambda done: report(progress=done),
        )
        if kind == "mocap":
            from .train_mocap import train_mocap

            report(scores=train_mocap(*arguments, notify=lambda note: report(notes=[note])))
        else:
            from .train_mmg import train_mmg

            scores = train_mmg(*arguments)
            report(scores=scores, notes=scores["notes"])
    except InputError as error:
        report(error=str(error))
    except (KeyboardInterrupt, BrokenPipeError):
        pass
    except Exception as error:
        traceback.print_exc()
        report(error=f"Training crashed: {error!r}.")
    # A normal exit would wait for the threads that are still growing trees.
    os._exit(0)


if __name__ == "__main__":
    _serve()
