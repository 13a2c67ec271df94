"""A segmenter that lets masks from the colour image part objects that touch."""

from collections.abc import Callable

import numpy as np
from scipy.spatial import KDTree

from perception.segmenters.depth import DepthSegmenter
from robot_core.frames import Frame
from robot_core.poses import Array, invert, transform

_STRIDE = 4  # Pixels, for judging what a mask lies on.
_RAISED_M, _MIN_RAISED_SHARE = 0.005, 0.6
_MIN_POINTS = 40
_MAX_SHARED, _MIN_EXPLAINED = 0.3, 0.8
_RESTING_M, _FRINGE_M = 0.03, 0.012


class VettedMasks:
    """Depth has the last word. A mask can only cut a group that depth found, and loses no point."""

    def __init__(self, masks_of: Callable[[Array], Array]) -> None:
        self._masks_of, self._by_depth = masks_of, DepthSegmenter()

    def segment(self, frame: Frame, points: Array, camera_from_table: Array) -> Array:
        groups = self._by_depth.segment(frame, points, camera_from_table)
        if frame.color is None:
            return groups
        masks = _off_the_table(self._masks_of(frame.color), frame, camera_from_table)
        rows, columns = frame.camera.pixels_of(transform(camera_from_table, points))
        # What a mask takes in of other groups has leaked onto the background.
        parts = [
            inside & (groups == np.bincount(groups[inside]).argmax())
            for inside in masks[:, rows, columns]
            if inside.any()
        ]
        parts = sorted((p for p in parts if p.sum() >= _MIN_POINTS), key=lambda p: -int(p.sum()))
        owners = np.zeros(len(points), int)
        for number, part in enumerate(parts):
            is_new = (owners[part] > 0).mean() <= _MAX_SHARED
            if is_new and not _is_a_heap(part, parts[number + 1 :], points[:, 2]):
                owners[part & (owners == 0)] = groups.max() + 1 + number
        return self._with_the_rest(owners, groups, frame, points, camera_from_table)

    def _with_the_rest(
        self, owners: Array, groups: Array, frame: Frame, points: Array, camera_from_table: Array
    ) -> Array:
        """What no mask took is an object of its own, unless it is only the fringe of one."""
        loose = np.flatnonzero(owners == 0)
        if len(loose) in (0, len(points)):
            return np.asarray(owners if len(loose) == 0 else groups)
        taken = np.flatnonzero(owners)
        gaps, nearest = KDTree(points[taken]).query(points[loose])
        beside = groups[taken[nearest]] == groups[loose]
        rest = self._by_depth.segment(frame, points[loose], camera_from_table)
        labels = owners.copy()
        labels[loose] = owners.max() + rest
        for number in np.unique(rest[beside]):
            members = rest == number
            is_fringe = np.quantile(gaps[members], 0.9) < _FRINGE_M or members.sum() < _MIN_POINTS
            if is_fringe:
                labels[loose[members]] = owners[taken[nearest[members]]]
        return labels


def _off_the_table(masks: Array, frame: Frame, camera_from_table: Array) -> Array:
    """Without the masks of the table, and of prints, shadows and reflections on it."""
    depth = frame.depth[::_STRIDE, ::_STRIDE]
    up = invert(camera_from_table)[2]
    raised = ((frame.camera.rays(_STRIDE) @ up[:3]) * depth + up[3] > _RAISED_M)[depth > 0]
    coarse = masks[:, ::_STRIDE, ::_STRIDE][:, depth > 0]
    return np.asarray(masks[(coarse & raised).sum(1) > _MIN_RAISED_SHARE * coarse.sum(1)])


def _is_a_heap(whole: Array, smaller: list[Array], heights: Array) -> bool:
    """Whether other masks, of things that each rest on the table, make up this one."""
    covered, count = np.zeros_like(whole), 0
    for part in smaller:
        within = whole[part].mean() > _MIN_EXPLAINED and part.sum() < _MIN_EXPLAINED * whole.sum()
        if within and covered[part].mean() <= _MAX_SHARED and heights[part].min() < _RESTING_M:
            covered, count = covered | part, count + 1
    return count > 1 and bool(covered[whole].mean() > _MIN_EXPLAINED)
