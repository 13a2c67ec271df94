"""DDS never says that discovery is complete, so only a long wait shows that something is absent."""

import time
from collections.abc import Callable

DISCOVERY_S = 10.0  # A busy machine often takes over 3 s.


def discovered(condition: Callable[[], object], poll: Callable[[], None] = lambda: None) -> bool:
    """Returns as soon as the condition holds."""
    deadline = time.monotonic() + DISCOVERY_S
    while not condition():
        poll()
        if time.monotonic() > deadline:
            return False
        time.sleep(0.02)
    return True
