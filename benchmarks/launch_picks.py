"""Clear heaps with upstream `ros2 launch` and `ros2 action send_goal`. It needs a colcon build.

python benchmarks/launch_picks.py [--seeds 10] [--parallel 2] [LAUNCH ARGUMENTS...]
"""

import argparse
import json
import os
import re
import signal
import subprocess
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any

from robot_bringup.bench.rates import rate

LAUNCH = "ros2 launch robot_bringup grasp_and_drop.launch.py"
GOAL = "action send_goal /pickplay/grasp_and_drop robot_interfaces/action/GraspAndDrop {}"
REPORT = "service call /simulator/report std_srvs/srv/Trigger"


def ros2(words: str, domain: str) -> str:
    environment = os.environ | {
        "ROS_DOMAIN_ID": domain,
        "ROS_AUTOMATIC_DISCOVERY_RANGE": "LOCALHOST",
    }
    return subprocess.check_output(["ros2", *words.split()], env=environment, text=True)


def run(options: list[str], seed: int) -> dict[str, Any]:
    with tempfile.NamedTemporaryFile() as file:
        log, command = Path(file.name), [*LAUNCH.split(), f"seed:={seed}", *options]
        launch = subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=file, stderr=file)
        try:
            while not (domain := re.search(r"ROS_DOMAIN_ID=(\d+)", log.read_text())):
                if launch.poll() is not None:
                    raise SystemExit(log.read_text())
                time.sleep(0.2)
            ros2(REPORT, domain[1])  # It waits for the simulator.
            while "nothing serves" in (said := ros2(GOAL, domain[1])):  # Nodes are still starting.
                pass
            truth = json.loads(re.findall(r"message='(.*)'", ros2(REPORT, domain[1]))[0])
        finally:
            launch.send_signal(signal.SIGINT)
            launch.wait()
        clean = "process has died" not in log.read_text()
    result = said.partition("Result:")[2]
    report = {
        "seed": seed,
        "objects": len(truth["in_box"]),
        "in_box": sum(truth["in_box"]),
        "attempts": int(re.findall(r"attempts: (\d+)", result)[0]),
        "dropped": int(re.findall(r"dropped: (\d+)", result)[0]),
        "clean_exit": clean,
        "result": " ".join(result.split()),
    }
    print(json.dumps(report), flush=True)
    return report


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("--first", type=int, default=0)
    parser.add_argument("--seeds", type=int, default=10)
    parser.add_argument("--parallel", type=int, default=2)
    arguments, options = parser.parse_known_args()
    # Started in the background, the launches would inherit deafness to Ctrl-C.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    seeds = range(arguments.first, arguments.first + arguments.seeds)
    with ThreadPoolExecutor(arguments.parallel) as pool:
        reports = list(pool.map(partial(run, options), seeds))
    in_box, objects, attempts = (
        sum(r[k] for r in reports) for k in ("in_box", "objects", "attempts")
    )
    delivered = sum(min(r["in_box"], r["dropped"]) for r in reports)
    print(json.dumps({"picks": rate(delivered, attempts), "in_box": rate(in_box, objects)}))
