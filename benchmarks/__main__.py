"""Run the named benchmarks, or all: each module here with a ``measure()`` that yields figures."""

import argparse
import sys
from importlib import import_module
from pathlib import Path

from .harness import Unavailable, report


def main() -> int:
    """Print every figure, and return 1 if a target was missed."""
    files = sorted(Path(__file__).parent.glob("[a-z]*.py"))
    known = [file.stem for file in files if "\ndef measure(" in file.read_text()]
    parser = argparse.ArgumentParser(prog="python -m benchmarks")
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"any of: {', '.join(known)}")
    names = parser.parse_args().names or known
    if unknown := set(names) - set(known):
        parser.error(f"no benchmark {', '.join(unknown)}; there are {', '.join(known)}")
    missed = False
    for name in names:
        print(name, flush=True)
        try:
            missed |= report(import_module(f"benchmarks.{name}").measure())
        except Unavailable as reason:
            print(f"  skipped: {reason}")
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
