"""MimicPlay through the whole ROS graph, in real time: success, rate and the age of the images.

Run it on an idle machine. Each run meets a new layout, and the tasks take turns.
"""

import argparse
import json

import numpy as np
from demo_seeds import run

from robot_bringup.bench.rates import rate
from robot_sim.desk.tasks import TASKS

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=21)
    tasks = list(TASKS)
    runs = [
        run(["mimic", "--task", tasks[seed % len(tasks)]], seed)
        for seed in range(parser.parse_args().runs)
    ]
    steps = [result["steps"] for result in runs]

    def by_step(key: str) -> float:
        return round(float(np.average([result[key] for result in runs], weights=steps)), 4)

    ages = [result["image_age_s"] for result in runs]
    summary = {
        "success": rate(sum(result["success"] for result in runs), len(runs)),
        "steps": sum(steps),
        "rate_hz": by_step("rate_hz"),
        "on_time": by_step("on_time"),
        "image_age_s": {
            "median": float(np.median([age["median"] for age in ages])),
            "most": max(age["most"] for age in ages),
        },
    }
    print(json.dumps(summary))
