"""Errors that a user can act on."""

from collections.abc import Iterator
from contextlib import contextmanager
from enum import IntEnum
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from pydantic import ValidationError


class Code(IntEnum):
    """How a request ended. robot_interfaces/Status has the same names and numbers."""

    OK = 0
    CANCELLED = 1
    STOPPED = 2
    BUSY = 3
    INVALID_GOAL = 4
    NODE_UNAVAILABLE = 5
    INTERNAL_ERROR = 6
    CAMERA_TIMEOUT = 10
    BAD_FRAME = 11
    NO_TRANSFORM = 12
    NO_OBJECT = 13
    NO_GRASP = 14
    UNREACHABLE = 20
    UNSAFE_TRAJECTORY = 21
    JOINT_STATES_STALE = 22
    TRACKING_ERROR = 23
    HAND_FAILED = 24
    EMPTY_HAND = 25
    DROPPED = 26
    ARM_HALTED = 27
    WRONG_CELL = 30
    NO_PROGRESS = 31
    BAD_ACTION = 32


class PickplayError(Exception):
    """Base of every error that is shown to the user as a message, without a traceback."""

    code = Code.INTERNAL_ERROR


class InputError(PickplayError):
    """A file, message or argument is missing or malformed."""

    code = Code.INVALID_GOAL


class PerceptionError(PickplayError):
    """A well-formed frame shows nothing to work with."""

    code = Code.BAD_FRAME


class RobotError(PickplayError):
    """A request to the running robot failed."""

    def __init__(self, code: Code, message: str) -> None:
        super().__init__(code, message)
        self.code = code

    def __str__(self) -> str:
        return str(self.args[1])


@contextmanager
def suppress_code(code: Code) -> Iterator[None]:
    try:
        yield
    except RobotError as error:
        if error.code != code:
            raise


def describe(error: "ValidationError") -> str:
    """One clause for each bad field, led by the field's name."""
    clauses = []
    for problem in error.errors():
        field = ".".join(map(str, problem["loc"]))
        message = problem["msg"].removeprefix("Value error, ")
        clauses.append(f"{field}: {message}" if field else message)
    return "; ".join(clauses)
