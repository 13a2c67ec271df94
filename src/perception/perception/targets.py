"""Single out the one object that a caller means, also where it touches others."""

from dataclasses import replace

import numpy as np

from perception.convex_parts import convex_parts
from robot_core.errors import Code, InputError, RobotError
from robot_core.frames import Frame
from robot_core.poses import Array, invert, transform
from robot_core.scene import OBSTACLE, TableScene, Target

TARGET_ID = 1
_MAX_POINT_GAP_M, _MAX_PIXEL_GAP_M = 0.05, 0.008
_MIN_POINTS = 12


def single_out(scene: TableScene, frame: Frame, target: Target) -> TableScene:
    """The scene with the target as its only object. The others become obstacles."""
    pickable = scene.labels != OBSTACLE
    if target.object_id is not None:
        if target.object_id not in scene.object_ids:
            raise no_such_id(scene, target.object_id)
        chosen, why = scene.labels == target.object_id, ""
    elif target.point is not None:
        spot = transform(invert(scene.base_from_table), target.point[None])
        gaps = np.linalg.norm(scene.points - spot, axis=1)
        chosen = _part_at(scene, np.where(pickable, gaps, np.inf), _MAX_POINT_GAP_M)
        why = f"there is no object near {np.round(target.point, 3).tolist()}"
    elif target.box is not None:
        chosen, why = (
            _in_box(scene, frame, target.box),
            f"there is no object in the box {target.box}",
        )
    else:
        chosen = pickable & _in_image(scene, frame, target)
        why = f"there is no object {f'at pixel {target.pixel}' if target.pixel else 'in the mask'}"
    if chosen.sum() < _MIN_POINTS:
        raise RobotError(Code.NO_OBJECT, "; ".join(filter(None, [why, scene.remark])))
    return replace(scene, labels=np.where(chosen, TARGET_ID, OBSTACLE).astype(np.int32))


def no_such_id(scene: TableScene, object_id: int) -> RobotError:
    why = f"there is no object {object_id}; the ids are {scene.object_ids}"
    return RobotError(Code.NO_OBJECT, why)


def _optical_points(scene: TableScene, frame: Frame) -> Array:
    pose = frame.base_from_camera
    camera_from_table = (np.eye(4) if pose is None else invert(pose)) @ scene.base_from_table
    return transform(camera_from_table, scene.points)


def _in_box(scene: TableScene, frame: Frame, box: tuple[int, int, int, int]) -> Array:
    """What the box holds of the object that fills it best."""
    if not (box[0] < box[2] and box[1] < box[3]):
        raise InputError(f"a box is its left, top, right and bottom, which {box} cannot be")
    pixels = frame.camera.project(_optical_points(scene, frame))
    inside = ((pixels >= box[:2]) & (pixels <= box[2:])).all(axis=1) & (scene.labels != OBSTACLE)
    sizes = np.bincount(scene.labels, minlength=1)
    shared = np.bincount(scene.labels[inside], minlength=len(sizes))
    overlaps = shared / np.maximum(sizes + inside.sum() - shared, 1)
    return np.asarray(inside & (scene.labels == overlaps.argmax()))


def _in_image(scene: TableScene, frame: Frame, target: Target) -> Array:
    camera, seen = frame.camera, _optical_points(scene, frame)
    if target.mask is not None:
        if target.mask.shape != frame.depth.shape:
            size = f"{camera.width}x{camera.height}"
            raise InputError(f"the mask must have one channel and the depth image's size, {size}")
        return np.asarray(target.mask[camera.pixels_of(seen)] != 0)
    assert target.pixel is not None
    if not (0 <= target.pixel[0] < camera.width and 0 <= target.pixel[1] < camera.height):
        raise InputError(
            f"pixel {target.pixel} is outside the {camera.width}x{camera.height} image"
        )
    gaps = np.linalg.norm(camera.project(seen) - target.pixel, axis=1) * seen[:, 2] / camera.fx
    return _part_at(scene, np.where(scene.labels != OBSTACLE, gaps, np.inf), _MAX_PIXEL_GAP_M)


def _part_at(scene: TableScene, gaps: Array, max_gap_m: float) -> Array:
    """The convex part around the point with the least gap."""
    chosen = np.zeros(len(gaps), bool)
    if len(gaps) and gaps.min() <= max_gap_m:
        members = np.flatnonzero(scene.labels == scene.labels[gaps.argmin()])
        parts = convex_parts(scene.points[members], scene.viewpoint)
        chosen[members] = parts == parts[gaps[members].argmin()]
    return chosen
