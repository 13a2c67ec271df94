"""Where to let go of an object over the box."""

import cv2
import numpy as np

from robot_core.cell import BOX_WALL_M, Box
from robot_core.motion import Held
from robot_core.poses import Array, invert, make_pose, transform, yaw_rotation

_UNSEEN_M = 0.012  # Added all round for the side of the object that the camera did not see.
_GUESS_M = 0.16
_WALL_GAP_M = 0.05
_OVER_RIM_M = 0.05


def box_around(points: Array, base_from_table: Array, base_from_tcp: Array) -> Held:
    """An upright box around an object's points (base frame), reaching down to the table."""
    local = transform(invert(base_from_table), points)
    centre, sides, degrees = cv2.minAreaRect(local[:, :2].astype(np.float32))
    height = float(local[:, 2].max()) + _UNSEEN_M
    turn = yaw_rotation(np.radians(degrees))
    base_from_box = base_from_table @ make_pose(turn, [*centre, height / 2])
    size = np.array([*np.add(sides, 2 * _UNSEEN_M), height])
    return Held(invert(base_from_tcp) @ base_from_box, size)


def as_held_now(known: Held | None, base_from_tcp: Array, carried: Array) -> Held:
    """Its box from the pick, or else a large one, grown to take in the points seen on it."""
    held = known or Held(np.eye(4), np.full(3, _GUESS_M))
    seen = transform(invert(base_from_tcp @ held.tcp_from_box), carried)
    corners = np.vstack([-held.size / 2, held.size / 2, seen])
    low, high = corners.min(axis=0), corners.max(axis=0)
    return Held(held.tcp_from_box @ make_pose(position=(low + high) / 2), high - low)


def inside(held: Held, base_from_tcp: Array, points: Array, margin_m: float) -> Array:
    local = transform(invert(base_from_tcp @ held.tcp_from_box), points)
    return np.asarray((abs(local) < held.size / 2 + margin_m).all(axis=1))


def release_poses(
    box: Box, held: Held, base_from_tcp: Array, obstacles: Array
) -> list[tuple[Array, float]]:
    """Hand poses over the box, best first, each with how far the hand may then sink.

    The hand only turns about the vertical, so the object hangs as it did when it was lifted.
    """
    box_from_base, half = invert(box.pose), np.divide(box.size, 2)
    contents = transform(box_from_base, obstacles)
    contents = contents[(abs(contents[:, :2]) < half[:2] - 3 * BOX_WALL_M).all(axis=1)]
    contents = contents[contents[:, 2] < half[2] + 0.25]
    in_box = box_from_base @ base_from_tcp
    swing = np.arctan2(box.center[1], box.center[0]) - np.arctan2(*base_from_tcp[1::-1, 3])
    options = []
    for extra in np.radians([0, 45, -45, 90, -90, 135, -135, 180]):
        turn = yaw_rotation(swing + extra)
        hand = make_pose(turn @ in_box[:3, :3])
        load = hand @ held.tcp_from_box
        extent = abs(load[:3, :3]) @ held.size / 2
        slack = half[:2] - _WALL_GAP_M - extent[:2]
        for side in ((0, 0), (-1, 0), (1, 0), (0, -1), (0, 1)):
            spot = np.clip(slack, 0, 0.4 * half[:2]) * side
            below = (abs(contents[:, :2] - spot) < extent[:2] + 0.02).all(axis=1)
            pile = contents[below, 2].max(initial=-half[2])
            cost = 4 * max(-slack.min(), 0) + pile + 0.015 * abs(extra) + 0.05 * abs(spot).sum()
            # In the worst case the object has swung down, to hang straight below the fingers.
            swing_m = np.linalg.norm(abs(load[:3, 3]) + extent) - (extent[2] - load[2, 3])
            for rank, over in enumerate((max(_OVER_RIM_M, swing_m), _OVER_RIM_M)):
                underside = max(pile, half[2]) + over
                centre = np.array([*spot, underside + extent[2]])
                pose = box.pose @ make_pose(position=centre - load[:3, 3]) @ hand
                # Only a small object goes below the rim, where a swing could not jam it on a wall.
                clear_of = pile if slack.min() > swing_m - _WALL_GAP_M else max(pile, half[2])
                sink = max(underside - clear_of - max(swing_m, _OVER_RIM_M), 0.0)
                options.append((cost + 0.02 * rank, pose, sink))
    return [(pose, sink) for _, pose, sink in sorted(options, key=lambda option: option[0])]
