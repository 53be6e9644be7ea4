"""The node that records a graph to a bag."""

from contextlib import suppress
from pathlib import Path

from ..errors import InputError
from ..files import check_readable
from ..recordings.bag_writer import new_bag_path
from ..settings.recorder import RecorderSettings
from ..settings.yaml_file import MAX_BYTES
from .base import ERROR, OK, WARN, Health, StackNode
from .recorder_topics import SAVE_PERIOD, Recording


class RecorderNode(StackNode[RecorderSettings]):
    """Records between ``recorder/start`` and ``recorder/stop``. A full disk only stops that."""

    def __init__(self) -> None:
        super().__init__("recorder", RecorderSettings())
        self._settings_text = ""
        if self.settings.settings_file:
            path = Path(self.settings.settings_file)
            check_readable(path, MAX_BYTES)
            self._settings_text = path.read_text("utf-8-sig", errors="replace")
        self._recording: Recording | None = None
        self._path = ""
        self._outcome = OK, "Not recording."
        self.offer("recorder/start", self._start)
        self.offer("recorder/stop", self._stop)
        self.loop.every(SAVE_PERIOD, self._save)
        if self.settings.autostart:
            with suppress(InputError):
                self._start()

    def health(self) -> Health:
        """Say what is being recorded, or how the last recording ended."""
        recording = self._recording
        values = {"recording": recording is not None, "path": self._path}
        if recording is None:
            return Health(*self._outcome, values)
        values |= {"seconds": round(recording.bag.seconds, 1), "messages": recording.bag.messages}
        if not recording.has_input:
            return Health(WARN, f"Recording to {self._path}, but no sensor is sending.", values)
        return Health(OK, f"Recording to {self._path}.", values)

    def close(self) -> None:
        """Finish the bag."""
        with suppress(InputError):
            self._stop()

    def _start(self) -> str:
        if self._recording:
            raise InputError(f"Already recording to {self._path}.")
        try:
            self._recording = Recording(self, new_bag_path(self.settings.path))
        except InputError as error:
            self._report(f"Not recording. {error}")
            raise
        self._path = str(self._recording.bag.path)
        if self._settings_text:
            self._recording.store_settings(self._settings_text)
        return f"Recording to {self._path}."

    def _stop(self) -> str:
        self._save()
        if self._recording is None:
            raise InputError(self._outcome[1] if self._outcome[0] else "Not recording.")
        self._outcome = OK, f"Recorded {self._recording.summary()}."
        self._recording.close()
        self._recording = None
        return self._outcome[1]

    def _save(self) -> None:
        if self._recording is None:
            return
        try:
            self._recording.save()
        except InputError as error:
            self._report(f"Recording stopped. {error} Kept: {self._recording.summary()}.")
            self._recording.close()
            self._recording = None

    def _report(self, fault: str) -> None:
        self._outcome = ERROR, fault
        self.get_logger().error(fault)


NODE = RecorderNode
