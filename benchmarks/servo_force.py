"""The peak force as the simulated arm opens and closes the drawer with a calibration error."""

import argparse
import json
from contextlib import closing

import numpy as np

from robot_bringup.direct_desk import DirectDesk
from robot_core.cell import DESK_CELL, load_cell
from robot_core.poses import unit
from robot_sim.desk.operator import Operator
from robot_sim.desk.simulated_desk import trial_rng
from robot_sim.desk.tasks import Subgoal

TASK = Subgoal.OPEN, Subgoal.CLOSE


def run(start: int, error_m: float) -> tuple[bool, float]:
    rng = trial_rng(0, start)
    with closing(DirectDesk(load_cell(DESK_CELL), rng)) as rig:
        operator = Operator(rig.desk, TASK, rng, error_m * unit(rng.normal(size=3)))
        rig.run(lambda: None if operator.finished or rig.now() > 40 else operator.step())
        return rig.desk.judge.passes(TASK), rig.commander.peak_force


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=20)
    runs = parser.parse_args().runs
    for error_m in (0.0, 0.005):
        passed, forces = np.transpose([run(start, error_m) for start in range(runs)])
        peaks = {"median": round(np.median(forces), 1), "most": round(forces.max(), 1)}
        row = {"error_mm": error_m * 1000, "runs": runs, "done": int(passed.sum()), "peak_n": peaks}
        print(json.dumps(row))
