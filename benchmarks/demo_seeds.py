"""Run the demo, through the whole ROS graph, on many seeds.

python benchmarks/demo_seeds.py [--seeds 20] [--parallel 2] [OPTIONS OF THE DEMO...]
"""

import argparse
import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Any

from robot_bringup.bench.rates import rate


def run(options: list[str], seed: int) -> dict[str, Any]:
    command = [sys.executable, "-m", "robot_bringup", "demo", "--headless", "--json", *options]
    # Every node holds the pipe for errors, so this returns only once none is left.
    finished = subprocess.run([*command, "--seed", str(seed)], capture_output=True, text=True)
    if not finished.stdout:
        sys.exit(f"seed {seed} gave no result:\n{finished.stderr}")
    report = {"seed": seed, **json.loads(finished.stdout)}
    print(json.dumps(report), flush=True)
    return report


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("--seeds", type=int, default=20)
    parser.add_argument("--parallel", type=int, default=2)
    arguments, options = parser.parse_known_args()
    with ThreadPoolExecutor(arguments.parallel) as pool:
        reports = list(pool.map(partial(run, options), range(arguments.seeds)))
    in_box, objects, attempts = (
        sum(r[key] for r in reports) for key in ("in_box", "objects", "attempts")
    )
    print(json.dumps({"in_box": rate(in_box, objects), "attempts": attempts}))
