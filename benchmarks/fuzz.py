"""Every parser on damaged input for longer than its test does, under a cap on memory and time.

``python -m benchmarks.fuzz [SECONDS] [--seed N]`` gives each test that uses the fixture ``fuzz``
that long. Anything but a result or an ``InputError`` fails it.
"""

import argparse
import os
import resource
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from xml.etree import ElementTree

from .harness import Figure, report

MEMORY = 2 * 10**9  # Bytes that the child may allocate, touched or not.
SLOWEST = 5.0  # Seconds for one input.
_SET_UP = 120  # Seconds that a test may take beyond its own, to compile.


def fuzz(seconds: float, seed: int, only: str) -> Iterator[Figure]:
    """Run the tests whose names match the pytest expression ``only`` in a child process."""
    with TemporaryDirectory() as folder:
        results = Path(folder, "results.xml")
        line = [sys.executable, "-m", "pytest", "--quiet", "--tb=short", "-m", "fuzz", "-k", only]
        line += [f"--junit-xml={results}", "-o", "junit_family=legacy"]
        # This kind of timeout ends the process even in a kernel that never returns.
        line += ["-o", f"faulthandler_timeout={seconds + _SET_UP}"]
        line += ["-o", "faulthandler_exit_on_timeout=true", "--timeout=0"]
        variables = {"FUZZ_SECONDS": str(seconds), "FUZZ_SEED": str(seed)}
        status = subprocess.run(
            line,
            cwd=Path(__file__).parents[1],
            env={**os.environ, **variables, "OPENBLAS_NUM_THREADS": "1"},
            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_DATA, (MEMORY, MEMORY)),
        ).returncode
        tests = list(ElementTree.parse(results).iter("testcase")) if results.exists() else []
    inputs = 0
    for test in tests:
        counts = {item.get("name"): float(item.get("value")) for item in test.iter("property")}
        if counts:
            inputs += counts["inputs"]
            name = f"{test.get('classname').rpartition('.')[2]} {test.get('name')}"
            what = f"{name.replace('test_', '')}: {counts['inputs']:.0f} inputs; slowest"
            yield Figure(what, counts["slowest"], "s", at_most=SLOWEST)
    yield Figure("inputs", inputs, at_least=1)
    yield Figure("peak memory", resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1e3, "MB")
    yield Figure("pytest's exit status", abs(status), at_most=0)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(prog="python -m benchmarks.fuzz", description=__doc__)
    parser.add_argument("seconds", type=float, nargs="?", default=10.0, help="for each test")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--only", default="", help="a pytest -k expression")
    sys.exit(report(fuzz(**vars(parser.parse_args()))))
