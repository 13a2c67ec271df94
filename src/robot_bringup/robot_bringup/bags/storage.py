"""One file of a bag, in either of rosbag2's two storage formats."""

import sqlite3
import struct
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from typing import Any

from mcap.exceptions import McapError, RecordLengthLimitExceeded
from mcap.reader import SeekingReader
from mcap.records import Channel, Chunk, McapRecord, Message, Schema
from mcap.stream_reader import StreamReader, breakup_chunk
from mcap.summary import Summary
from zstandard import ZstdError

from robot_core.errors import InputError

MAX_RECORD_BYTES = 256 * 2**20
_MAGIC = b"\x89MCAP0\r\n"
_DAMAGE = McapError, ValueError, RuntimeError, ZstdError, struct.error


def check_size(path: Path, size: int) -> None:
    if size > MAX_RECORD_BYTES:
        limit = f"the limit of {MAX_RECORD_BYTES >> 20} MB"
        raise InputError(f"{path} holds a message or chunk of {size >> 20} MB, over {limit}")


class McapFile:
    """A recorder that crashed leaves no index, and such a file is read as far as it goes."""

    def __init__(self, path: Path) -> None:
        self._path, self._summary = path, _summary_of(path)
        self.is_cut = self._summary is None
        if self._summary and self._summary.channels:
            schemas, channels = self._summary.schemas, list(self._summary.channels.values())
            check_size(path, max([0, *(c.uncompressed_size for c in self._summary.chunk_indexes)]))
        else:
            found = [r for r in self._scan() if isinstance(r, Schema | Channel)]
            schemas = {record.id: record for record in found if isinstance(record, Schema)}
            channels = [record for record in found if isinstance(record, Channel)]
        self._topics = {channel.id: channel.topic for channel in channels}
        self.types = {
            c.topic: schemas[c.schema_id].name for c in channels if c.schema_id in schemas
        }

    def messages(self, topic: str) -> Iterator[bytes]:
        if not (self._summary and self._summary.channels and self._summary.chunk_indexes):
            messages = (record for record in self._scan() if isinstance(record, Message))
            yield from (m.data for m in messages if self._topics.get(m.channel_id) == topic)
            return
        with self._path.open("rb") as file:
            try:
                found = SeekingReader(file, validate_crcs=True).iter_messages([topic])
                yield from (message.data for _, _, message in found)
            except _DAMAGE as error:
                raise InputError(f"{self._path} is damaged: {error}") from None

    def _scan(self) -> Iterator[McapRecord]:
        with self._path.open("rb") as file:
            reader = StreamReader(file, emit_chunks=True, record_size_limit=MAX_RECORD_BYTES)
            try:
                for record in reader.records:
                    if isinstance(record, Chunk):
                        check_size(self._path, record.uncompressed_size)
                        yield from breakup_chunk(record, validate_crc=True)
                    else:
                        yield record
            except RecordLengthLimitExceeded as error:
                raise InputError(
                    f"{self._path} has a record over the size limit: {error}"
                ) from None
            except _DAMAGE as error:
                if not self.is_cut:
                    raise InputError(f"{self._path} is damaged: {error}") from None


def _summary_of(path: Path) -> Summary | None:
    """None if the file has no end."""
    with path.open("rb") as file:
        if not _MAGIC.startswith(file.read(len(_MAGIC))):
            raise InputError(f"{path} is not an MCAP file")
        file.seek(max(path.stat().st_size - len(_MAGIC), len(_MAGIC)))
        if file.read() != _MAGIC:
            return None
        file.seek(0)
        try:
            return (
                SeekingReader(file, record_size_limit=MAX_RECORD_BYTES).get_summary() or Summary()
            )
        except _DAMAGE as error:
            raise InputError(f"{path} is damaged: {error}") from None


class SqliteFile:
    is_cut = False

    def __init__(self, path: Path) -> None:
        self._path = path
        self.types: dict[str, str] = dict(self._rows("SELECT name, type FROM topics"))

    def messages(self, topic: str) -> Iterator[bytes]:
        query = """SELECT length(data), iif(length(data) > ?, NULL, data) FROM messages
            WHERE topic_id IN (SELECT id FROM topics WHERE name = ?) ORDER BY timestamp"""
        for size, data in self._rows(query, MAX_RECORD_BYTES, topic):
            check_size(self._path, size)
            yield data

    def _rows(self, query: str, *values: object) -> Iterator[Any]:
        try:
            address = f"{self._path.absolute().as_uri()}?mode=ro"
            with closing(sqlite3.connect(address, uri=True)) as database:
                yield from database.execute(query, values)
        except sqlite3.Error as error:
            raise InputError(f"{self._path} cannot be read as a bag: {error}") from None
