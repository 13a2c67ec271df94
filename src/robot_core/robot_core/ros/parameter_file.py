"""Writing a ROS parameter file."""

import json
from pathlib import Path
from typing import Any


def write_parameters(by_node: dict[str, Any], path: Path) -> None:
    """As JSON, which is YAML without the aliases and folded lines that ROS cannot read."""
    path.write_text(json.dumps(by_node, indent=1, ensure_ascii=False))
