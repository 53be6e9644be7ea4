"""``bionic-arm angles`` on the largest inputs. It takes minutes, and 2 GB of temporary files."""

from collections.abc import Iterator

from .files_speed import HOUR, angles_cost, hour_figures
from .harness import Figure


def measure() -> Iterator[Figure]:
    """Yield the figures."""
    for kind in ("C3D of 39 markers", "bag of pose topics"):
        yield from hour_figures(kind, angles_cost(kind, HOUR))
    for kind in ("C3D", "TRC", "SQLite bag"):
        one, ten = angles_cost(kind, HOUR), angles_cost(kind, 10 * HOUR)
        what = f"angles, ten hours against one, {kind}"
        yield Figure(f"{what}: time", ten.seconds / one.seconds, "x", at_most=11)
        yield Figure(f"{what}: memory", ten.megabytes / one.megabytes, "x", at_most=11)
        yield Figure(f"angles, ten hours, {kind}: memory", ten.megabytes, "MB")
