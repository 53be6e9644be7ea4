"""Seven simulated servos, and settings that match them."""

from contextlib import contextmanager

from bionic_arm_transfer.names import JOINTS
from bionic_arm_transfer.settings.servo_driver import ServoDriverSettings
from bionic_arm_transfer.simulation.servos import SimulatedBus

BUSES = ("dynamixel", "feetech")


def set_patience(monkeypatch, milliseconds):
    """Set how long the SDKs wait for an answer; their 34 and 50 ms are short on a busy machine."""
    monkeypatch.setattr("dynamixel_sdk.port_handler.LATENCY_TIMER", milliseconds / 2)
    monkeypatch.setattr("scservo_sdk.port_handler.LATENCY_TIMER", milliseconds)


@contextmanager
def servos_on(folder, kind, **changes):
    """Yield a plugged-in bus and its settings. The elbow, id 4, is geared and reversed."""
    bus = SimulatedBus(folder / "port", kind, range(1, 8), position=2200)
    servos = {joint: {"id": number} for number, joint in enumerate(JOINTS, 1)}
    servos["elbow_flexion"] |= {"zero": 3000, "sign": -1, "gear_ratio": 2}
    # The longest watchdog, so that a busy machine does not trip it.
    values = {"port": bus.path, "bus": kind, "servos": servos, "watchdog": 2.5, **changes}
    bus.plug()
    try:
        yield bus, ServoDriverSettings(**values)
    finally:
        bus.unplug()
