"""What a set of episodes holds, what is wrong with it, and a picture of its paths."""

from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from robot_core.episodes import RATE_HZ, Episode, Kind, episode_files, read_episodes
from robot_core.errors import InputError
from robot_core.replacing import replacing

_MIN_TRACKED_SHARE = 0.5
_MAX_SPEED_M_S = 5.0
_THUMBNAIL = (32, 24)


@dataclass
class Survey:
    episodes: list[Episode] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)

    @classmethod
    def of(cls, path: Path) -> "Survey":
        """Reads every image, and goes on past a bad file."""
        survey = cls()
        for file in episode_files(path):
            try:
                for episode in read_episodes(file):
                    survey.problems += [f"{episode}: {fault}" for fault in survey._faults(episode)]
                    survey.episodes.append(episode)
            except InputError as error:
                survey.problems.append(str(error))
        return survey

    def summary(self) -> dict[str, Any]:
        kinds = {kind: [e for e in self.episodes if e.kind == kind] for kind in Kind}
        tracked = [episode.tracked for episode in self.episodes if not episode.by_robot]
        return {
            "episodes": {str(kind): len(some) for kind, some in kinds.items() if some},
            "minutes": {
                str(kind): round(sum(map(len, some)) / RATE_HZ / 60, 2)
                for kind, some in kinds.items()
                if some
            },
            "tasks": dict(Counter(episode.task for episode in self.episodes if episode.task)),
            "cameras": sorted({view for episode in self.episodes for view in episode.views}),
            "tracked": round(float(np.concatenate(tracked).mean()), 3) if tracked else None,
            "problems": self.problems,
        }

    def draw(self, path: Path) -> None:
        """From above and from the front; a gap in a track stays a gap."""
        figure = Figure(figsize=(11, 9), layout="constrained")
        above, front = figure.subplots(2, sharex=True, height_ratios=(2, 1))
        colors: dict[str, str] = {}
        for episode in self.episodes:
            # Escaped, as a task's name is text and not mathematics.
            label = f"{episode.kind} {episode.task}".replace("$", r"\$")
            legend = None if label in colors else label
            style = {
                "color": colors.setdefault(label, f"C{len(colors)}"),
                "linewidth": 0.7,
                "alpha": 0.6,
            }
            x, y, z = episode.positions.T
            above.plot(y, x, label=legend, **style)
            front.plot(y, z, **style)
        above.set(ylabel="x (m)", aspect="equal")
        above.invert_yaxis()
        above.legend()
        front.set(xlabel="y (m)", ylabel="z (m)", aspect="equal")
        with replacing(path) as file:
            figure.savefig(file, format=path.suffix[1:].lower(), dpi=110)

    def _faults(self, episode: Episode) -> list[str]:
        faults = []
        if (share := episode.tracked.mean()) < _MIN_TRACKED_SHARE:
            faults.append(f"the hand is tracked in only {share:.0%} of it")
        if (
            np.linalg.norm(np.diff(episode.positions, axis=0), axis=1) * RATE_HZ > _MAX_SPEED_M_S
        ).any():
            faults.append(f"the hand moves faster than {_MAX_SPEED_M_S:g} m/s; is it in metres?")
        if episode.actions is not None and abs(episode.actions).max() > 1.001:
            faults.append("its actions are not between -1 and 1")
        for view in episode.views:
            if not np.ptp(episode.images(view, _THUMBNAIL), axis=0).any():
                faults.append(f"the {view} camera's image never changes")
        first = next((other for other in self.episodes if other.setup), None)
        if first and first.setup and episode.setup:
            faults += [
                f"unlike in {first}, {what}" for what in first.setup.differences(episode.setup)
            ]
        return faults
