"""The arm among the scenery in roboplan, for collision queries."""

import itertools
from functools import lru_cache

import numpy as np
from roboplan import core

from robot_core.motion import Surroundings
from robot_core.poses import Array
from robot_core.robot_model import RobotModel, configuration
from robot_motion.scenery import HELD, Scenery

_WORLD = "world"  # The same place as the base, but not a part of the arm.
_GREY = np.array([0.5, 0.5, 0.5, 1.0])


class CollisionWorld:
    """Never changes once built: roboplan misses collisions after a shape has been removed."""

    def __init__(self, robot: RobotModel, around: Surroundings, margin_m: float = 0.0) -> None:
        self.scene, arm = robot.new_scene(), robot.cell.arm
        self._opening, scenery = around.opening, Scenery.of(robot.cell, around, margin_m)
        for name, (pose, size) in scenery.boxes.items():
            self._add_box(name, _WORLD, pose, size)
        for name, centres in scenery.voxels.items():
            tree = _octree(centres.tobytes(), scenery.voxel_m)
            self.scene.addOcTreeGeometry(name, _WORLD, tree, np.eye(4, order="F"), _GREY)

        home = self.full(np.array(arm.home))
        if around.held is not None:
            # roboplan places a shape relative to its frame's joint, so that joint is the parent.
            joint = arm.joints[-1]
            pose = (
                self.scene.forwardKinematics(home, arm.tcp_frame, joint) @ around.held.tcp_from_box
            )
            self._add_box(HELD, joint, pose, around.held.size)
        among_themselves = itertools.combinations([*scenery.boxes, *scenery.voxels], 2)
        self.scene.setCollisions([*among_themselves, *scenery.allowed], False)
        self.scene.setJointPositions(home)

    def full(self, positions: Array) -> Array:
        return configuration(positions, self._opening)

    def collides(self, positions: Array) -> bool:
        return bool(self.scene.hasCollisions(self.full(positions)))

    def _add_box(self, name: str, parent: str, pose: Array, size: Array) -> None:
        self.scene.addBoxGeometry(name, parent, core.Box(*size), np.asfortranarray(pose), _GREY)


# Building one takes as long as hundreds of queries, so the planner and its checker share them.
collision_world = lru_cache(maxsize=8)(CollisionWorld)


@lru_cache(maxsize=8)
def _octree(centres: bytes, voxel_m: float) -> core.OcTree:
    points = np.frombuffer(centres).reshape(-1, 3)
    boxes = np.hstack([points, np.tile([voxel_m, 1.0, 0.5], (len(points), 1))])
    return core.OcTree(list(boxes), voxel_m)
