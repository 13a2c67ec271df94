"""Writing a rosbag2 folder as Jazzy does: one MCAP file, and metadata of version 9."""

import json
from collections import Counter
from pathlib import Path
from typing import Any

from mcap.writer import Writer
from ruamel.yaml import YAML

from robot_core.errors import InputError

_FOREVER = {"sec": 9223372036, "nsec": 854775807}


def check_unused(folder: Path) -> Path:
    if (folder := folder.expanduser().absolute()).exists():
        raise InputError(f"{folder} exists already, and a recording never replaces anything")
    return folder


class BagWriter:
    def __init__(self, folder: Path) -> None:
        self._folder = check_unused(folder)
        self._folder.mkdir(parents=True)
        self._name = f"{self._folder.name}_0.mcap"
        self._file = (self._folder / self._name).open("xb")
        self._writer = Writer(self._file)
        self._writer.start("ros2", "pickplay")
        self._channels: dict[str, int] = {}
        self._topics: dict[str, dict[str, Any]] = {}
        self._counts = Counter[str]()
        self._span: list[int] = []

    def add_topic(self, topic: str, type_name: str, definition: str, latched: bool = False) -> None:
        schema = self._writer.register_schema(type_name, "ros2msg", definition.encode())
        offered = {"offered_qos_profiles": json.dumps([_qos(latched)]), "topic_type_hash": ""}
        self._channels[topic] = self._writer.register_channel(topic, "cdr", schema, offered)
        self._topics[topic] = {
            "name": topic,
            "type": type_name,
            "serialization_format": "cdr",
            "offered_qos_profiles": [_qos(latched)],
            "type_description_hash": "",
        }

    def write(self, topic: str, time_ns: int, data: bytes) -> None:
        self._writer.add_message(self._channels[topic], time_ns, data, time_ns)
        self._counts[topic] += 1
        self._span = [min([*self._span, time_ns]), max([*self._span, time_ns])]

    def flush(self) -> None:
        """What has been written so far then survives a crash."""
        self._writer.flush()

    def close(self) -> None:
        with self._file:
            self._writer.finish()
        start, end = self._span or (0, 0)

        def extent() -> dict[str, Any]:
            return {
                "starting_time": {"nanoseconds_since_epoch": start},
                "duration": {"nanoseconds": end - start},
                "message_count": self._counts.total(),
            }

        information = {
            "version": 9,
            "storage_identifier": "mcap",
            **extent(),
            "topics_with_message_count": [
                {"topic_metadata": metadata, "message_count": self._counts[topic]}
                for topic, metadata in self._topics.items()
            ],
            "compression_format": "",
            "compression_mode": "",
            "relative_file_paths": [self._name],
            "files": [{"path": self._name, **extent()}],
            "custom_data": {},
            "ros_distro": "jazzy",
        }
        YAML().dump({"rosbag2_bagfile_information": information}, self._folder / "metadata.yaml")


def _qos(latched: bool) -> dict[str, Any]:
    return {
        "history": "keep_last",
        "depth": 10,
        "reliability": "reliable",
        "durability": "transient_local" if latched else "volatile",
        "deadline": dict(_FOREVER),
        "lifespan": dict(_FOREVER),
        "liveliness": "automatic",
        "liveliness_lease_duration": dict(_FOREVER),
        "avoid_ros_namespace_conventions": False,
    }
