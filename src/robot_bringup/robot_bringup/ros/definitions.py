"""A message type's name and text, by which other programs read a bag."""

import os
import sys
from importlib import import_module
from pathlib import Path
from typing import Any

from rosidl_parser.definition import NamespacedType

from robot_bringup.bags.writer import BagWriter


def add_topic(writer: BagWriter, topic: str, message_type: Any, latched: bool = False) -> None:
    package = message_type.__module__.partition(".")[0]
    used = _with_nested(package, message_type.__name__)
    parts = [f"{'=' * 80}\nMSG: {p}/{name}\n{_text(p, name)}" for p, name in used[1:]]
    definition = "\n".join([_text(*used[0]), *parts])
    writer.add_topic(topic, "/msg/".join(used[0]), definition, latched)


def _with_nested(package: str, name: str) -> list[tuple[str, str]]:
    found = [(package, name)]
    for field in getattr(import_module(f"{package}.msg"), name).SLOT_TYPES:
        if isinstance(kind := getattr(field, "value_type", field), NamespacedType):
            found += _with_nested(kind.namespaces[0], kind.name)
    return list(dict.fromkeys(found))


def _text(package: str, name: str) -> str:
    prefixes = [*os.environ.get("AMENT_PREFIX_PATH", "").split(":"), sys.prefix]
    files = (Path(prefix, "share", package, "msg", f"{name}.msg") for prefix in prefixes)
    return next(file for file in files if file.exists()).read_text()
