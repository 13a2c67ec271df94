from contextlib import contextmanager

import pytest

from robot_bringup.processes import NodeProcesses, private_domain
from robot_bringup.ros.operator import client_node


@pytest.fixture(scope="session")
def running():
    """Starts nodes as processes in a private domain, with a node of the test's own beside them."""

    @contextmanager
    def start(nodes):
        with private_domain(), NodeProcesses(nodes) as processes, client_node("test") as node:
            yield node, processes

    return start
