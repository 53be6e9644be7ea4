"""Folders of simulated recordings, for the tests of training and evaluation."""

from bionic_arm_transfer.recordings.trc import write_trc
from bionic_arm_transfer.simulation.person import Person

# A swarm with so few trees that a model takes about a second.
QUICK = ["swarm.trees=[4,6]", "swarm.features=[0.3,0.3]", "swarm.rows_per_tree=500"]


def write_person(folder, seed, actions=("take_cup",), static="static.trc", side="right"):
    """Write a person's trials, and the calibration pose if it has a name; return the person."""
    person = Person.random(seed, side)
    for action in actions:
        times, angles = person.perform(action, seed)
        write_trc(folder / f"{action}.trc", person.markers(times, angles, seed))
    if static:
        write_trc(folder / static, person.calibration_track())
    return person


def set_options(assignments):
    return [word for assignment in assignments for word in ("--set", assignment)]
