"""Settings of the particle swarm that tunes forests. The defaults are those of the paper."""

from dataclasses import dataclass

from ..errors import InputError
from .base import Settings, setting

MAX_TREES = 1000
MAX_DEPTH = 64


@dataclass(frozen=True)
class SwarmSettings(Settings):
    """The swarm of Algorithm 1, the bounds that it searches, and where its trees are grown."""

    particles: int = setting(50, "Candidates in the swarm.", low=1, high=1000)
    iterations: int = setting(150, "Most rounds of the swarm.", low=1, high=1000)
    tolerance: float = setting(
        0.005, "The swarm stops after a round that gains less R2 than this.", low=0, high=1
    )
    inertia: float = setting(0.7, "Share of its velocity that a particle keeps.", low=0, high=1)
    cognitive: float = setting(2.05, "Pull towards a particle's own best.", low=0, high=4)
    social: float = setting(2.05, "Pull towards the swarm's best.", low=0, high=4)
    trees: tuple[int, int] = setting((50, 200), "Fewest and most trees.", low=1, high=MAX_TREES)
    depth: tuple[int, int] = setting(
        (5, 30), "Lowest and highest depth limit.", low=1, high=MAX_DEPTH
    )
    features: tuple[float, float] = setting(
        (0.2, 0.8), "Lowest and highest share of the features that a split tries.", low=0, high=1
    )
    rows_per_tree: int = setting(
        4000, "Most rows drawn for one tree; training time is in proportion.", low=10, high=10**7
    )
    seed: int = setting(0, "Runs with the same seed and data give the same file.", low=0, high=1e9)
    jobs: int = setting(0, "Threads that grow trees; 0 is one for each core.", low=0, high=1024)
    scheduler: str = setting("", "Address of a Dask scheduler that grows the trees instead.")

    def check(self) -> None:
        """Refuse bounds that are the wrong way round."""
        for name in ("trees", "depth", "features"):
            low, high = getattr(self, name)
            if low > high:
                raise InputError(f"{name}: the lower bound {low} is above the upper one, {high}.")
