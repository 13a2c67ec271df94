"""Versioned safetensors files: the container for weights, training state and data sets."""

import json
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save

from robot_core.errors import InputError
from robot_core.poses import Array
from robot_core.replacing import replacing


def write_arrays(
    path: Path, kind: str, version: int, arrays: Mapping[str, Array], info: Mapping[str, Any]
) -> None:
    header = {"format": kind, "format_version": str(version), "info": json.dumps(info)}
    content = save({name: np.asarray(a, order="C") for name, a in arrays.items()}, header)
    with replacing(path) as file:
        file.write(content)


def read_arrays(path: Path, kind: str, version: int) -> tuple[dict[str, Array], dict[str, Any]]:
    if not path.is_file():
        raise InputError(f"{path} does not exist")
    try:
        with safe_open(path, "np") as file:
            header = file.metadata() or {}
            if header.get("format") != kind:
                found = header.get("format", "something else")
                raise InputError(f"{path} holds {found}, not {kind}")
            if header.get("format_version") != str(version):
                raise InputError(
                    f"{path} has format version {header.get('format_version')}, and this release "
                    f"reads version {version}; upgrade Pickplay"
                )
            names = file.keys()
            return {name: file.get_tensor(name) for name in names}, json.loads(header["info"])
    except SafetensorError as error:
        raise InputError(f"{path} is cut short or is not a safetensors file: {error}") from None


def read_weights(path: Path, kind: str, version: int) -> tuple[dict[str, Array], dict[str, Any]]:
    arrays, info = read_arrays(path, kind, version)
    if not all(np.isfinite(array).all() for array in arrays.values()):
        raise InputError(f"{path} holds weights that are not finite")
    return arrays, info


def cache_folder(name: str) -> Path:
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "pickplay" / name
