"""Reading the small files that users write, with errors that name the file."""

import json
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from robot_core.errors import InputError, describe

_MAX_FILE_BYTES = 1 << 20


@contextmanager
def reading(name: object) -> Iterator[None]:
    """Report whatever goes wrong with a file or its fields as an InputError led by `name`."""
    try:
        yield
    except FileNotFoundError:
        raise InputError(f"{name} is missing") from None
    except ValidationError as error:
        raise InputError(f"{name}: {describe(error)}") from None
    except (OSError, ValueError, InputError) as error:
        raise InputError(f"{name}: {error}") from None


def read_calibration(path: Path, parse: Callable[[bytes], Any] = json.loads) -> Any:
    if path.stat().st_size > _MAX_FILE_BYTES:
        raise InputError("a calibration is a file of at most 1 MB")
    return parse(path.read_bytes())
