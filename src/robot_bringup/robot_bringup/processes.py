"""Run a list of nodes as child processes, in a ROS domain of their own on loopback."""

import os
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from robot_bringup.domains import private_environment
from robot_bringup.graph import NodeSpec
from robot_core.errors import Code, RobotError
from robot_core.process import end_with_parent

_STOP_S = 10.0


@contextmanager
def private_domain() -> Iterator[int]:
    """Put this process and its children in an unused domain, where no real arm can hear them."""
    before = dict(os.environ)
    with private_environment() as environment:
        try:
            os.environ.clear()
            os.environ.update(environment)
            yield int(environment["ROS_DOMAIN_ID"])
        finally:
            os.environ.clear()
            os.environ.update(before)


class NodeProcesses:
    """Starts the nodes on entry. On exit the last one, the driver, outlives the others."""

    def __init__(self, nodes: list[NodeSpec]) -> None:
        self._nodes = nodes
        self.children: dict[str, subprocess.Popen[bytes]] = {}

    def __enter__(self) -> "NodeProcesses":
        for node in self._nodes:
            self.children[node.name] = subprocess.Popen(
                [sys.executable, *node.arguments],
                stdin=subprocess.DEVNULL,
                stdout=2,  # Standard output is kept for results.
                # Ctrl-C reaches only us, so that the arm is stopped before its driver is.
                start_new_session=True,
                preexec_fn=end_with_parent,
            )
        return self

    def __exit__(self, *_: object) -> None:
        children = list(self.children.values())
        for group in (children[:-1], children[-1:]):
            for child in group:
                child.terminate()
            for child in group:
                try:
                    child.wait(_STOP_S)
                except subprocess.TimeoutExpired:
                    child.kill()
                    child.wait()

    def raise_if_ended(self) -> None:
        for name, child in self.children.items():
            if (status := child.poll()) is not None:
                code = Code.NODE_UNAVAILABLE if status else Code.STOPPED
                raise RobotError(code, f"the {name} node ended with status {status}")
