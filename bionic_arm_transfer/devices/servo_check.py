"""A look at the servos that changes nothing, for the set-up check."""

import math

from ..errors import InputError
from ..settings.servo_driver import ServoDriverSettings
from .servo_arm import ServoArm


def check_servos(settings: ServoDriverSettings) -> str:
    """Read the configured servos without touching torque or goals, and say what they answer.

    Raises:
        InputError: The port or a servo fails; the message gives the remedy.
    """
    if not settings.servos:
        raise InputError("servos: give each of the robot's joints a servo.")
    arm = ServoArm(settings, list(settings.servos))
    try:
        arm.open()
        angles = arm.read()
    finally:
        arm.close()
    readings = (
        f"{joint} {counts} ({math.degrees(angle):.1f} deg)"
        for joint, counts, angle in zip(settings.servos, arm.to_counts(angles), angles, strict=True)
    )
    return f"{len(angles)} {settings.bus.title()} servos answer: {', '.join(readings)}."
