"""A bag as people have it: split, compressed, from Humble or Jazzy, or without its metadata."""

import re
import shutil
import tempfile
from collections.abc import Iterator
from pathlib import Path

import zstandard

from robot_bringup.bags.storage import MAX_RECORD_BYTES, McapFile, SqliteFile, check_size
from robot_core.errors import InputError

_STORAGES: dict[str, type[McapFile | SqliteFile]] = {".mcap": McapFile, ".db3": SqliteFile}
_PART = re.compile(r"(?P<name>.*?)(_(?P<number>\d+))?(?P<storage>\.mcap|\.db3)(\.zstd)?", re.I)


class Bag:
    """The files say all that metadata.yaml does, and a crash leaves none, so it is not read."""

    def __init__(self, path: Path) -> None:
        self.path, self._unpacked = path, tempfile.TemporaryDirectory(prefix="pickplay-bag-")
        self._files = [storage(self._plain(part)) for part, storage in _parts(path)]
        self.types = {topic: kind for file in self._files for topic, kind in file.types.items()}
        self.is_cut = any(file.is_cut for file in self._files)

    def messages(self, topic: str) -> Iterator[bytes]:
        """Serialised, in the order of their arrival."""
        for file in self._files:
            for data in file.messages(topic) if topic in file.types else ():
                yield self._inflated(data) if data.startswith(zstandard.FRAME_HEADER) else data

    def close(self) -> None:
        self._unpacked.cleanup()

    def _inflated(self, data: bytes) -> bytes:
        try:
            check_size(self.path, zstandard.frame_content_size(data))
            return zstandard.decompress(data, MAX_RECORD_BYTES)
        except zstandard.ZstdError as error:
            raise InputError(f"{self.path} has a damaged message: {error}") from None

    def _plain(self, part: Path) -> Path:
        if part.suffix.lower() != ".zstd":
            return part
        plain = Path(self._unpacked.name) / part.stem
        try:
            with zstandard.open(part, "rb") as packed, plain.open("wb") as file:
                shutil.copyfileobj(packed, file)
        except zstandard.ZstdError as error:
            raise InputError(f"{part} is damaged: {error}") from None
        return plain


def _parts(path: Path) -> list[tuple[Path, type[McapFile | SqliteFile]]]:
    if not path.exists():
        raise InputError(f"{path} does not exist")
    folder = path.parent if path.name == "metadata.yaml" else path
    # A part that is there both plain and packed was being packed at a crash.
    files = sorted(folder.iterdir(), reverse=True) if folder.is_dir() else [path]
    matches = [(f, m) for f in files if f.name[0] != "." and (m := _PART.fullmatch(f.name))]
    if not matches:
        old = "; convert a ROS 1 bag with rosbags-convert" if path.suffix == ".bag" else ""
        raise InputError(f"{path} is not a ROS 2 bag: it has no .mcap or .db3 file{old}")
    if len(names := {match["name"] for _, match in matches}) > 1:
        raise InputError(f"{folder} holds several bags ({', '.join(sorted(names))}); name one file")
    parts = {int(m["number"] or 0): (file, _STORAGES[m["storage"].lower()]) for file, m in matches}
    return [parts[number] for number in sorted(parts)]
