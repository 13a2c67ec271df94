"""Arms, cameras and segmenters are found by their file's name, so a new one is one new file."""

import pkgutil
from importlib import import_module
from typing import Any

from robot_core.errors import InputError


def names_in(package: str) -> list[str]:
    modules = pkgutil.iter_modules(import_module(package).__path__)
    return sorted({module.name for module in modules if not module.name.startswith("_")})


def plugin(package: str, name: str, role: str) -> Any:
    if name not in (known := names_in(package)):
        raise InputError(f"{role} must be one of {', '.join(known)}, not {name}")
    return import_module(f"{package}.{name}")
