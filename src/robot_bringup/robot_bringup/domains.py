"""ROS domains for simulations, in which no real arm can hear them."""

import fcntl
import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from robot_core.errors import PickplayError

# Far from the ids that labs use, and clear of Linux's ephemeral ports.
PRIVATE_DOMAINS = range(215, 232)
_WAYS_OUT = (
    "ROS_STATIC_PEERS",
    "ROS_DISCOVERY_SERVER",
    "ROS_LOCALHOST_ONLY",
    "FASTRTPS_DEFAULT_PROFILES_FILE",
    "FASTDDS_DEFAULT_PROFILES_FILE",
    "CYCLONEDDS_URI",
)
_FIRST_PORT, _PORTS_A_DOMAIN = 7400, 250


@contextmanager
def private_environment() -> Iterator[dict[str, str]]:
    """This process's environment, but in a domain that nothing on this machine uses."""
    for domain in PRIVATE_DOMAINS:
        path = Path(tempfile.gettempdir()) / f"pickplay-domain-{domain}.lock"
        lock = os.open(path, os.O_RDONLY | (0 if path.exists() else os.O_CREAT), 0o444)
        try:
            try:
                fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                continue
            if str(domain) == os.environ.get("ROS_DOMAIN_ID") or _is_in_use(domain):
                continue
            yield {name: value for name, value in os.environ.items() if name not in _WAYS_OUT} | {
                "ROS_DOMAIN_ID": str(domain),
                "ROS_AUTOMATIC_DISCOVERY_RANGE": "LOCALHOST",
                # Zenoh's router would join it to other machines, whatever the range.
                "RMW_IMPLEMENTATION": "rmw_fastrtps_cpp",
            }
            return
        finally:
            os.close(lock)
    raise PickplayError(f"{len(PRIVATE_DOMAINS)} simulations are already running; end one first")


def _is_in_use(domain: int) -> bool:
    """Each DDS participant listens on a port that its domain decides."""
    sockets = Path("/proc/net/udp").read_text().splitlines()[1:]
    ports = (int(line.split()[1].partition(":")[2], 16) for line in sockets)
    return any((port - _FIRST_PORT) // _PORTS_A_DOMAIN == domain for port in ports)
