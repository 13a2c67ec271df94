"""Writing episodes. Each is a file of its own, which gets its name only once it is whole."""

import json
import os
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack, suppress
from itertools import chain, count
from pathlib import Path
from typing import Any, BinaryIO

import h5py
import numpy as np

from robot_core.episodes import FORMAT, MAX_STEPS, RATE_HZ, VERSION, Episode, Kind
from robot_core.errors import InputError
from robot_core.poses import Array
from robot_core.replacing import replacing
from robot_core.setup import Setup

_ENVIRONMENT = {"env_name": "Pickplay", "type": 2, "env_kwargs": {"control_freq": RATE_HZ}}
_VALIDATION_EVERY = 10


class EpisodeWriter:
    """Images go to disk as they come. Leaving the `with` block without `keep` discards them."""

    def __init__(self, folder: Path, kind: Kind, setup: Setup, task: str = "") -> None:
        folder.mkdir(parents=True, exist_ok=True)
        self._folder, self._kind, self.steps = folder, kind, 0
        self._partial = folder / f".{kind}.{os.getpid()}.partial"
        self._numbers: dict[str, list[Array | float]] = {}
        self._closing = ExitStack()
        self._closing.callback(self._partial.unlink, missing_ok=True)
        self._sink = _Sink(self._closing.enter_context(self._partial.open("w+b")))
        self._file = self._closing.enter_context(_new_file(self._sink))
        self._group = self._file["data"].create_group("demo_0")
        self._group.attrs.update(kind=str(kind), task=task, setup=setup.model_dump_json())

    def __enter__(self) -> "EpisodeWriter":
        return self

    def __exit__(self, *_: object) -> None:
        with suppress(OSError):  # What is thrown away need not be written out.
            self._closing.close()

    def append(self, images: Mapping[str, Array], numbers: Mapping[str, Array | float]) -> None:
        """One step. Keys are paths below the episode, such as obs/robot0_eef_pos."""
        if self.steps == MAX_STEPS:
            raise InputError(f"an episode may have at most {MAX_STEPS:,} steps")
        for key, image in images.items():
            if not self.steps:
                shape = image.shape
                options = {"maxshape": (None, *shape), "chunks": (1, *shape), "compression": "lzf"}
                self._group.create_dataset(key, (0, *shape), np.uint8, **options)
            stored = self._group[key]
            stored.resize(self.steps + 1, axis=0)
            stored[self.steps] = image
        for key, value in numbers.items():
            self._numbers.setdefault(key, []).append(value)
        self.steps += 1
        self._sink.raise_if_failed()

    def keep(
        self, columns: Mapping[str, Array], name: str | None = None, undecided: bool = False
    ) -> Path:
        """Add whole columns, and store the episode under the next free number or under `name`."""
        if self.steps < 2:
            raise InputError("the episode is too short to keep")
        ends = np.arange(self.steps) == self.steps - 1
        for key, values in {
            **self._numbers,
            **columns,
            "rewards": 0.0 * ends,
            "dones": 1 * ends,
        }.items():
            self._group[key] = values
        self._group.attrs["num_samples"] = self._file["data"].attrs["total"] = self.steps
        self._file.close()
        self._sink.flush()
        self._sink.raise_if_failed()
        os.fsync(self._sink.fileno())
        suffix = ".hdf5.undecided" if undecided else ".hdf5"  # Training reads only the second.
        stems = chain([name] if name else [], (f"{self._kind}_{n:04d}" for n in count()))
        free = next(stem for stem in stems if not any(self._folder.glob(f"{stem}.hdf5*")))
        path = self._folder / (free + suffix)
        return self._partial.rename(path)


def merge(episodes: Sequence[Episode], path: Path) -> None:
    """One file for robomimic's own tools, with every tenth episode under mask/valid."""
    if path.exists():
        raise InputError(f"{path} exists already")
    with replacing(path) as file, _new_file(sink := _Sink(file)) as merged:
        names = np.array([f"demo_{number}" for number in range(len(episodes))], "S")
        for name, episode in zip(names, episodes, strict=True):
            with h5py.File(episode.file, "r") as source:
                source.copy(f"data/{episode.name}", merged["data"], name.decode())
            sink.raise_if_failed()
        merged["data"].attrs["total"] = sum(map(len, episodes))
        held_out = np.arange(len(names)) % _VALIDATION_EVERY == _VALIDATION_EVERY - 1
        merged["mask/train"], merged["mask/valid"] = names[~held_out], names[held_out]
        merged.close()
        sink.raise_if_failed()


class _Sink:
    """A file whose failures are held back from HDF5, which crashes when a write fails."""

    def __init__(self, file: BinaryIO) -> None:
        self._file = file
        self._error: OSError | None = None

    def __getattr__(self, name: str) -> Callable[..., Any]:
        def call(*arguments: Any) -> Any:
            try:
                return getattr(self._file, name)(*arguments)
            except OSError as error:
                self._error = self._error or error
                return 0

        return call

    def raise_if_failed(self) -> None:
        if self._error:
            raise self._error


def _new_file(sink: _Sink) -> h5py.File:
    file = h5py.File(sink, "w")
    file.attrs.update(format=FORMAT, format_version=VERSION)
    file.create_group("data").attrs["env_args"] = json.dumps(_ENVIRONMENT)
    return file
