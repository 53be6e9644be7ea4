"""The one interface behind which every capture format is read."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from ..samples import MarkerTrack, Progress


class Capture(NamedTuple):
    """An opened recording of markers. Opening is quick; ``read`` goes through the frames.

    Attributes:
        format: The format's name, for people.
        names: The markers' names as written.
        read: Returns the markers with the given indices, in the recording's own unit and axes,
            NaN where the format says that one is hidden.
        unit: The unit of length as the recording states it, or "".
        up: The axis that the recording or its format says is up, "y" or "z", or "".
    """

    format: str
    names: Sequence[str]
    read: Callable[[Sequence[int], Progress], MarkerTrack]
    unit: str = ""
    up: str = ""
