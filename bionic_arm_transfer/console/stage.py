"""The 3D view: the person beside the robot, with the table and the keep-out zones."""

from itertools import combinations, product

import numpy as np

from ..arm import rotations_about
from ..control.kinematics import JOINT_COUNT, SHOULDER
from ..control.retarget_mapping import trunk_in_base
from ..names import JOINTS
from ..samples import Floats
from ..settings.config import Config
from .person_figure import PersonFigure
from .robot_figure import RobotFigure
from .server import ConsoleServer
from .solids import BOX, Layer, joined, rods, solids
from .streams import Streams

_UP = np.array([0.0, 0.0, 1.0])
_KEEP_OUT, _TABLE = (248, 113, 113), (86, 74, 62)
# Metres: from the robot's shoulder to the person's, and the least height of that above the floor.
_BESIDE, _SHOULDER_HEIGHT = 1.05, 0.75
_TABLE_SIZE = (1.1, 1.1, 0.03)
_CORNERS = np.array(list(product((-1, 1), repeat=3)))
_EDGES = np.array([pair for pair in combinations(_CORNERS, 2) if (pair[0] != pair[1]).sum() == 1])


class Stage:
    """Draws into the server's scene, in the robot's base frame.

    Attributes:
        person: The person's figure.
        joints: The robot's joints; none until its description is known.
    """

    def __init__(self, server: ConsoleServer, config: Config) -> None:
        self._server, self._config = server, config
        scene = server.scene
        scene.configure_default_lights(enabled=False, cast_shadow=False)
        scene.configure_environment_map(None)
        scene.add_light_hemisphere(
            "/sky", ground_color=(110, 120, 140), intensity=1.8, position=(0, 0, 1)
        )
        self._robot_layer, self._person_layer = Layer(scene, "measured"), Layer(scene, "person")
        self._command_layer = Layer(scene, "commanded", opacity=0.25)
        self._arm_layer = Layer(scene, "arm", opacity=0.3)
        self.person = PersonFigure(config.angles.side)
        self.joints: tuple[str, ...] = ()
        self._figure: RobotFigure | None = None
        self._place, self._facing = np.array([0.0, 0.0, _SHOULDER_HEIGHT]), 0.0
        self._measured = np.full(JOINT_COUNT, np.nan)

    def set_robot(self, description: str) -> None:
        """Take the robot's URDF, and set the stage around it.

        Raises:
            InputError: The description holds no usable arm.
        """
        figure = RobotFigure(self._config.bridge, description)
        self._figure, self.joints = figure, figure.robot.joints
        shoulder = figure.robot.chain.points[SHOULDER]
        has_table = bool(self._config.bridge.collision.table) or figure.robot.stands
        floor = min(shoulder[2] - _SHOULDER_HEIGHT, 0.0)
        if has_table:
            floor = min(floor, figure.surroundings.table - _TABLE_SIZE[2])
            top = (0, 0, figure.surroundings.table - _TABLE_SIZE[2] / 2)
            Layer(self._server.scene, "table").draw(solids(BOX, top, _TABLE_SIZE, _TABLE))
        self._draw_keep_out(figure)

        forward = trunk_in_base(figure.robot, self._config.bridge.retargeting)[:, 0]
        self._facing = float(np.arctan2(forward[1], forward[0])) if abs(forward[2]) < 0.9 else 0.0
        ahead, left, _ = rotations_about(_UP, np.array(self._facing)).T
        outwards = left if self._config.angles.side == "right" else -left
        # Seen from the front and the arm's side, with both figures equally far away.
        towards, across = 0.8 * ahead - 0.6 * outwards, 0.6 * ahead + 0.8 * outwards
        self._place = shoulder + _BESIDE * across
        # An arm on a table reaches out all round, and one on a trunk hangs down.
        share, drop, distance = (0.3, 0.0, 3.9) if figure.robot.stands else (0.55, 0.28, 3.0)
        middle = shoulder + share * _BESIDE * across - drop * _UP
        self._look_at(middle, distance * (towards + 0.22 * _UP), floor)

    def draw(self, streams: Streams, now: float) -> None:
        """Draw the present. A robot that no longer reports stays where it last was."""
        # Without trusted angles, the estimator's markers are guesses that drive nothing.
        trusted = 1.0 if streams.values("mocap", now) else np.nan
        self.person.see(
            streams.markers("markers", now), streams.markers("estimated", now) * trusted
        )
        muscles = streams.values("mmg", now)
        angles = None
        if muscles and "seen" not in self.person.sights:
            angles = np.array([muscles.get(joint, 0.0) for joint in JOINTS])
        person, arm = self.person.solids(self._place, self._facing, angles)
        with self._server.atomic():
            self._person_layer.draw(person)
            self._arm_layer.draw(arm)
            if self._figure:
                measured = self._positions(streams, "measured", now)
                self._measured = np.where(np.isnan(measured), self._measured, measured)
                commanded = self._positions(streams, "commanded", now)
                self._robot_layer.draw(self._figure.measured(self._measured))
                self._command_layer.draw(self._figure.commanded(commanded))

    def _positions(self, streams: Streams, stream: str, now: float) -> Floats:
        values = streams.values(stream, now)
        return np.array([values.get(joint, np.nan) for joint in self.joints])

    def _draw_keep_out(self, figure: RobotFigure) -> None:
        zones, scene = figure.surroundings, self._server.scene
        if not len(zones.box_centers):
            return
        turns = rotations_about(_UP, zones.box_yaws)
        boxes = solids(BOX, zones.box_centers, 2 * zones.box_halves, _KEEP_OUT, turns)
        Layer(scene, "keep_out", opacity=0.12).draw(boxes)
        edges = [
            rods((_EDGES * half) @ turn.T + centre, 0.003, _KEEP_OUT)
            for centre, half, turn in zip(zones.box_centers, zones.box_halves, turns, strict=True)
        ]
        Layer(scene, "keep_out_edges").draw(joined(*edges))

    def _look_at(self, middle: Floats, offset: Floats, floor: float) -> None:
        scene, camera = self._server.scene, self._server.camera
        camera.look_at, camera.position, camera.fov = middle, middle + offset, np.radians(30)
        scene.add_light_directional("/sun", intensity=1.6, position=offset + 2 * _UP)
        scene.add_grid(
            "/floor",
            width=4,
            height=4,
            cell_size=0.25,
            cell_color=(44, 54, 70),
            section_color=(60, 73, 94),
            shadow_opacity=0,
            position=(middle[0], middle[1], floor),
        )
