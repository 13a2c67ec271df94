"""Episodes joined into one table of steps, with the goals and look-alikes that training draws."""

import hashlib
from collections.abc import Sequence
from itertools import pairwise

import numpy as np
from scipy.spatial import KDTree

from mimicplay_control.hand_path import HandPath, ahead
from robot_core.episodes import Episode
from robot_core.errors import InputError
from robot_core.poses import Array

GOAL_RANGE_M = (0.6, 2.6)
_LOOK_ALIKES = 12  # Of each kind, for each step.
_LAYOUT_SPREAD_M, _ALIKE_M = 0.06, 0.1
_HELD_OUT_EVERY = 16
_RETRY_M = 0.12


def meant_steps(path: HandPath) -> Array:
    """Each step itself, but for the two ends of a failed hold, those of the try that worked.

    A hold has failed if it ends near where it began, and the next begins there too.
    """
    meant = np.arange(len(path))
    starts = np.unique(path.stage_start[path.closed])
    for start, retry in reversed(list(pairwise(starts))):
        end = path.stage_end[start]
        moves = np.diff(path.positions[[start, end, retry], :2], axis=0)
        if np.linalg.norm(moves, axis=1).max() < _RETRY_M:
            meant[[start, end]] = meant[[retry, path.stage_end[retry]]]
    return meant


class Corpus:
    def __init__(self, episodes: Sequence[Episode]) -> None:
        for episode in episodes:
            if episode.tracked.sum() < 2:
                raise InputError(f"no hand was tracked in {episode}")
        self.episodes, paths = episodes, [HandPath.of(episode) for episode in episodes]
        lengths = [len(path) for path in paths]
        self.first = np.repeat(np.cumsum([0, *lengths[:-1]]), lengths)
        self.last = self.first + np.repeat(lengths, lengths) - 1
        self.by_robot = np.repeat([episode.by_robot for episode in episodes], lengths)
        self.tracked = np.concatenate([episode.tracked for episode in episodes])
        self.positions = np.vstack([path.positions for path in paths]).astype(np.float32)
        self.closed = np.concatenate([path.closed for path in paths])
        starts = np.cumsum([0] + [path.along[-1] + 1 for path in paths[:-1]])
        self._along = np.concatenate([path.along for path in paths]) + np.repeat(starts, lengths)
        self._stage_start = np.concatenate([path.stage_start for path in paths]) + self.first
        self._stage_end = np.concatenate([path.stage_end for path in paths]) + self.first
        self._meant = np.concatenate([meant_steps(path) for path in paths]) + self.first
        self._held_out = np.repeat(np.arange(len(paths)) % _HELD_OUT_EVERY == 7, lengths)
        self._alike = {kind: self._find_look_alikes(kind) for kind in (False, True)}

    @property
    def fingerprint(self) -> str:
        return hashlib.sha256(self.positions.tobytes()).hexdigest()[:16]

    def steps(self, wanted: Array, validation: bool) -> Array:
        """Whole episodes are held out; a set too small for that validates on all of itself."""
        chosen = wanted & self.tracked & (self._held_out == validation)
        return np.flatnonzero(chosen if chosen.any() else wanted & self.tracked)

    def ahead(self, steps: Array, distance_m: Array | float) -> Array:
        return ahead(self._along, self._stage_end, steps, distance_m)

    def goals(self, steps: Array, distance_m: Array | float) -> Array:
        """What a prompt would show that far on: it has none of the demonstration's failed tries."""
        return np.asarray(self._meant[self.ahead(steps, distance_m)])

    def look_alikes(self, steps: Array, by_robot: Array, choice: Array) -> Array:
        """The same moment of the same act in another layout, or the step itself if there is none.

        A prompt never shows today's layout, and need not show the robot. `choice` is from 0 to 1.
        """
        column = (choice * _LOOK_ALIKES).astype(int)
        robots, people = (self._alike[kind][steps, column] for kind in (True, False))
        return np.asarray(np.where(by_robot, robots, people))

    def wobbled(self, steps: Array, by: Array) -> Array:
        return np.asarray(np.clip(steps + by, self.first[steps], self.last[steps]))

    def _find_look_alikes(self, by_robot: bool) -> Array:
        steps = np.arange(len(self.first))
        before = self.wobbled(steps, np.array(-1))
        # A hold is told by where it began, and a reach by where it ends.
        landmark = np.where(self.closed[before], self._stage_start[before], self._stage_end[before])
        flags = np.column_stack([self.closed[before], self.closed, steps == self.last])
        traits = np.hstack([self.positions, 0.6 * self.positions[landmark], flags])
        found = np.repeat(steps[:, None], _LOOK_ALIKES, axis=1)
        pool = np.flatnonzero((self.by_robot == by_robot) & self.tracked & ~self._held_out)
        if len(pool):
            tree, rng = KDTree(traits[pool]), np.random.default_rng(0)
            spread = _LAYOUT_SPREAD_M * np.array([1, 1, 0.1, 0.6, 0.6, 0, 0, 0, 0])
            for column in found.T:
                wanted = traits + rng.uniform(-spread, spread, traits.shape)
                nearest = pool[tree.query(wanted, eps=0.5)[1]]
                alike = np.linalg.norm(traits[nearest] - traits, axis=1) < _ALIKE_M
                column[alike] = nearest[alike]
        return found
