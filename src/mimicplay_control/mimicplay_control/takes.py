"""The run of a recording session: start an episode, end it, and keep or discard it."""

from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path

from mimicplay_control.recording import IMAGE_SIZE, Recording
from robot_core.episode_writer import EpisodeWriter
from robot_core.episodes import MAX_STEPS, RATE_HZ
from robot_core.errors import InputError

HELP = "Enter starts and ends an episode; y keeps it and n discards it; q quits."


class Takes:
    """With `seconds` it runs unattended: each episode starts, ends by itself and is kept.

    Without a writer it records nothing, and only waits to be quit.
    """

    def __init__(
        self,
        new_writer: Callable[[], EpisodeWriter] | None,
        say: Callable[[str], None],
        image_size: tuple[int, int] = IMAGE_SIZE,
        seconds: float | None = None,
        count: int | None = None,
    ) -> None:
        self._new_writer, self._say, self._image_size = new_writer, say, image_size
        self._unattended, self._count = seconds is not None, count
        self._longest = round(seconds * RATE_HZ) if seconds else MAX_STEPS
        self._open = ExitStack()
        self._take: Recording | None = None
        self._rolling, self._quit, self._ticks = False, False, 0
        self.kept: list[Path] = []
        self.discarded = 0

    @property
    def recording(self) -> Recording | None:
        return self._take if self._rolling else None

    @property
    def records(self) -> bool:
        return self._new_writer is not None

    @property
    def done(self) -> bool:
        return self._quit or len(self.kept) == self._count

    def greet(self) -> None:
        self._say(f"Ready. {HELP if self.records and not self._unattended else 'q quits.'}")
        if self._unattended:
            self._start()

    def press(self, key: str) -> None:
        if key in "\r\n" and not self._take:
            self._start()
        elif key in "\r\n":
            self.interrupt("Ended")
        elif key == "y" and self._take:
            self._keep()
        elif key == "n" and self._take:
            self._drop("Discarded.")
        self._quit |= key == "q"

    def tick(self) -> None:
        self._ticks += self._rolling
        if self._rolling and self._ticks >= self._longest:
            self.interrupt("Time is up")
        if self._unattended and self._take and not self._rolling:
            self._keep()
            if not self.done:
                self._start()

    def interrupt(self, why: str) -> None:
        """End the episode under way. It is whole up to here, and may still be kept."""
        if self._rolling and self._take:
            self._rolling = False
            question = "" if self._unattended else " Keep it? (y/n)"
            self._say(f"{why}, after {self._take.steps / RATE_HZ:.1f} s.{question}")

    def close(self) -> None:
        """What nobody has judged is set aside: not lost, and not trained on."""
        with self._open:
            if self._take and self._take.steps > 1:
                self._keep(undecided=True)

    def _start(self) -> None:
        if not self._new_writer:
            return
        self._take = Recording(self._open.enter_context(self._new_writer()), self._image_size)
        self._rolling, self._ticks = True, 0
        self._say(f"Recording episode {len(self.kept) + 1}.")

    def _keep(self, undecided: bool = False) -> None:
        assert self._take
        take, self._take, self._rolling = self._take, None, False
        try:
            path = take.keep(undecided=undecided)
        except InputError as error:
            self._drop(f"Discarded: {error}.")
            if self._unattended and not undecided:
                raise
        else:
            self._open.close()
            self.kept += [] if undecided else [path]
            self._say(
                f"To keep the last episode, take .undecided off {path}"
                if undecided
                else f"Kept {path}."
            )

    def _drop(self, message: str) -> None:
        self._open.close()
        self._take, self._rolling, self.discarded = None, False, self.discarded + 1
        self._say(message)
