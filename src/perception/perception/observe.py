"""One frame to a table scene: the whole of perception for grasping."""

from collections.abc import Callable

import cv2
import numpy as np

from perception.cloud import thin, unproject
from perception.segmenters import Segmenter
from perception.segmenters.depth import DepthSegmenter
from perception.table import Table, find_table
from robot_core.camera import Camera
from robot_core.cell import Cell
from robot_core.frames import Frame
from robot_core.poses import Array, invert, transform
from robot_core.scene import OBSTACLE, TableScene

type PointTest = Callable[[Array], Array]  # Points (N, 3) in the base frame to (N,) booleans.

VOXEL_M = 0.004
MIN_OBJECT_POINTS = 20
MAX_OBJECT_HEIGHT_M, MAX_OBJECT_SPAN_M = 0.42, 0.8
# A hand that grasps on the table can touch things this far beyond its edge, and this high.
_HAND_REACH_M, _CEILING_M = 0.35, 0.75
_BOX_MARGIN_M = 0.025
_MAX_BLIND_SHARE = 0.75
_BLIND_REMARK = "part of the table returns almost no depth, as black, shiny or clear objects do"


def observe(
    frame: Frame,
    segmenter: Segmenter | None = None,
    cell: Cell | None = None,
    on_robot: PointTest | None = None,
    cloud: Array | None = None,
) -> TableScene:
    """Find the table and the objects on it. Everything else near it stays, as obstacles.

    Args:
        frame: The view.
        segmenter: Groups points into objects; by depth alone if omitted.
        cell: Limits objects to its workspace; without one, they may be anywhere on the table.
        on_robot: Which points are the robot's own body, and so are dropped.
        cloud: The frame's points, if the caller has them already.
    """
    known_pose = frame.base_from_camera
    base_from_camera = np.eye(4) if known_pose is None else known_pose
    cloud = voters = unproject(frame) if cloud is None else cloud
    if cell is not None:
        voters = cloud[::8][cell.workspace.contains(transform(base_from_camera, cloud[::8]))]
    table = find_table(voters, None if known_pose is None else known_pose[2, :3])
    table_from_camera = invert(table.camera_from_table)
    base_from_table = base_from_camera @ table.camera_from_table

    heights = cloud @ table_from_camera[2, :3].astype(np.float32) + float(table_from_camera[2, 3])
    raised = cloud[(heights > table.floor_m) & (heights < _CEILING_M)]
    points = thin(transform(table_from_camera, raised), VOXEL_M)
    points = points[table.covers(points, _HAND_REACH_M)]
    if on_robot is not None:
        points = points[~on_robot(transform(base_from_table, points))]

    in_base, groups = transform(base_from_table, points), np.full(len(points), OBSTACLE)
    # The box must not become part of an object that leans on it.
    box = cell and cell.given_box
    loose = ~box.covers(in_base, _BOX_MARGIN_M) if box else np.ones(len(points), bool)
    if loose.any():
        segmenter = segmenter or DepthSegmenter()
        groups[loose] = segmenter.segment(frame, points[loose], table.camera_from_table)
    numbers, sizes = np.unique(groups, return_counts=True)
    labels, remark = np.full(len(points), OBSTACLE, np.int32), ""
    for number in numbers[(sizes >= MIN_OBJECT_POINTS) & (numbers != OBSTACLE)]:
        members = groups == number
        if not _stands_on(table, points[members]) or _is_pedestal(in_base[members]):
            continue
        if cell is not None and cell.workspace.contains(in_base[members]).mean() < 0.5:
            remark = remark or "something stands outside the workspace"
        elif _is_mostly_unseen(frame, transform(table.camera_from_table, points[members])):
            remark = _BLIND_REMARK
        else:
            labels[members] = labels.max() + 1
    if not labels.any() and _has_blind_patch(frame, table):
        remark = _BLIND_REMARK
    # Specks of noise in the table's surface would only get in the fingers' way.
    kept = np.isin(groups, numbers[sizes >= MIN_OBJECT_POINTS]) | (points[:, 2] > 2 * table.floor_m)
    return TableScene(base_from_table, points[kept], labels[kept], table_from_camera[:3, 3], remark)


def warm_up(segmenter: Segmenter | None = None) -> None:
    """Load the kernels and the segmenter now, so that the first frame is as quick as the rest."""
    depth, color = np.full((120, 160), 0.5, np.float32), np.zeros((120, 160, 3), np.uint8)
    depth[50:70, 70:90] = 0.46
    observe(Frame(depth, Camera.from_field_of_view(160, 120, 0.6), color), segmenter)


def _stands_on(table: Table, body: Array) -> bool:
    """Whether a group of points can be an object: not a wall, an arm, or a ripple in the table."""
    low, high = body.min(axis=0), body.max(axis=0)
    return bool(
        1.5 * table.floor_m < high[2] < MAX_OBJECT_HEIGHT_M
        and low[2] < (0.15 if len(body) > 5 * MIN_OBJECT_POINTS else 0.035)
        and (high - low)[:2].max() < MAX_OBJECT_SPAN_M
        and table.covers(body[::5], 0.03).mean() > 0.5
        and ((table.surface > low[:2] - 0.1) & (table.surface < high[:2] + 0.1)).all(1).sum() > 3
    )


def _is_pedestal(body: Array) -> bool:
    """Whether points in the base frame are the foot of the arm, which needs no joint angles."""
    foot = body[body[:, 2] < 0.2, :2]
    return bool(body[:, 2].max() > 0.25 and len(foot) and np.linalg.norm(foot.mean(0)) < 0.12)


def _is_mostly_unseen(frame: Frame, body: Array) -> bool:
    """Whether most pixels on and just around points in the optical frame have no depth."""
    rows, columns = frame.camera.pixels_of(body[::3])
    pad = round(0.015 * frame.camera.fx / body[0, 2])
    top, left = max(rows.min() - pad, 0), max(columns.min() - pad, 0)
    window = frame.depth[top : rows.max() + pad + 1, left : columns.max() + pad + 1]
    return bool((window == 0).mean() > _MAX_BLIND_SHARE)


def _has_blind_patch(frame: Frame, table: Table) -> bool:
    """Whether a patch of a few centimetres, well inside the table's outline, lacks depth."""
    side = max(3, round(0.025 * frame.camera.fx / table.camera_from_table[2, 3]))
    blind = cv2.blur((frame.depth == 0).astype(np.float32), (side, side)) > _MAX_BLIND_SHARE
    table_from_camera = invert(table.camera_from_table)
    rays = frame.camera.rays(4)[blind[::4, ::4]] @ table_from_camera[:3, :3].T
    rays = rays[rays[:, 2] < 0]
    eye = table_from_camera[:3, 3]
    return bool(table.covers(eye - rays * eye[2] / rays[:, 2:], -0.03).any())
