"""Run one node: ``<name>_node`` or ``python -m bionic_arm_transfer.nodes <name>``."""

import gc
import inspect
import os
import signal
import sys
from importlib import import_module
from pathlib import Path
from types import FrameType

from ..errors import InputError
from ..graph.processes import BACKGROUND, LAUNCHED, end_with_parent

_ENDINGS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)


def main() -> int:
    """Run the node until Ctrl-C, SIGTERM or a hang-up; return 2 if its input is wrong."""
    program = Path(sys.argv[0]).name
    name = program.removesuffix("_node") if program.endswith("_node") else sys.argv[1]
    # Until the node exists there is nothing to release, and compiling could delay a handler.
    for number in _ENDINGS:
        signal.signal(number, signal.SIG_DFL)
    if os.environ.get(LAUNCHED):
        end_with_parent()
    # A frame's arrays are tiny, and idle BLAS threads spin on the cores that the chain needs.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    if name in BACKGROUND:
        # This also leaves a real-time class, if the graph was started in one.
        os.sched_setscheduler(0, os.SCHED_BATCH, os.sched_param(0))
        os.nice(15)
    try:
        from .transport import over_udp

        with over_udp():
            _run(name)
    except InputError as error:
        print(f"{name}: {error}", file=sys.stderr)
        return 2
    return 0


def _run(name: str) -> None:
    import rclpy
    from rclpy.signals import SignalHandlerOptions

    running = True

    def stop(number: int, frame: FrameType | None) -> None:
        nonlocal running
        running = False

    kind = import_module(f"bionic_arm_transfer.nodes.{name}").NODE
    rclpy.init(signal_handler_options=SignalHandlerOptions.NO)
    try:
        node = kind()
        for number in _ENDINGS:
            signal.signal(number, stop)
        # rclpy's first warning has `inspect` index every module: 40 ms, just as the arm brakes.
        inspect.getmodule(inspect.currentframe())
        # Otherwise a full collection walks every imported object in the middle of a frame.
        gc.freeze()
        try:
            while running:
                node.loop.spin_once()
        finally:
            # At Ctrl-C, the terminal and `ros2 launch` each send a signal.
            for number in _ENDINGS:
                signal.signal(number, signal.SIG_IGN)
            node.close()
            node.destroy_node()
    finally:
        rclpy.shutdown()


if __name__ == "__main__":
    sys.exit(main())
