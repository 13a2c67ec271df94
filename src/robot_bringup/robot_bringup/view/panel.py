"""The view's controls, and the prompt with its progress. Text is never taken as markup."""

import threading
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
import viser

from mimicplay_control.shipped import prompt_named
from robot_core.episodes import shrunk
from robot_core.errors import InputError
from robot_core.poses import Array
from robot_core.video import read_video

_STILLS_A_SECOND, _STILL_SIZE = 2, (320, 120)


class Panel:
    def __init__(self, gui: viser.GuiApi) -> None:
        self.stop = gui.add_button("Stop", color="red")
        self.look = gui.add_button("Look", hint="Then click an object to pick it.", visible=False)
        # viser's types take the value of each for read-only.
        self._status: Any = gui.add_text("Status", "Ready", multiline=True, disabled=True)
        self._name: Any = gui.add_text("Prompt", "", disabled=True, visible=False)
        self._still = gui.add_image(
            np.zeros((*_STILL_SIZE[::-1], 3), np.uint8), label="Goal", visible=False
        )
        self._progress: Any = gui.add_progress_bar(0, visible=False)
        self._prompt, self._shown = "", -1
        self._stills: list[Array] = []

    def say(self, status: str) -> None:
        self._status.value = status

    def show_step(self, prompt: str, progress: float, goal_time: float) -> None:
        if prompt != self._prompt:
            self._prompt, self._stills, self._shown = prompt, [], -1
            self._name.value, self._name.visible, self._progress.visible = (
                Path(prompt).name,
                True,
                True,
            )
            self._still.visible = False
            threading.Thread(target=_read_stills, args=(prompt, self._stills), daemon=True).start()
        self._progress.value = round(100 * progress)
        index = min(round(goal_time * _STILLS_A_SECOND), len(self._stills) - 1)
        if index != self._shown:
            self._shown, self._still.image, self._still.visible = index, self._stills[index], True


def _read_stills(prompt: str, stills: list[Array]) -> None:
    with suppress(InputError, OSError):  # It is no single video, or is on another computer.
        for time, frame in read_video(prompt_named(prompt)):
            if time * _STILLS_A_SECOND >= len(stills):
                stills.append(shrunk(frame, _STILL_SIZE))
