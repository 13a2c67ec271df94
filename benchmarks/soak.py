"""One long run of a job through the ROS graph, with each node's memory along the way.

python benchmarks/soak.py grasp [--picks 200] [--speed 3]
python benchmarks/soak.py mimic [--minutes 30]
"""

import argparse
import itertools
import json
import time
from collections import Counter
from collections.abc import Iterator

import numpy as np
import psutil
from robot_interfaces.action import MoveArm, MoveHand
from robot_interfaces.srv import GetArmState

from mimicplay_control.shipped import shipped_prompt
from robot_bringup import graph
from robot_bringup.ros.operator import Operator, PromptOperator
from robot_bringup.ros.sessions import Session, simulation
from robot_core.cell import DEFAULT_CELL, DESK_CELL, load_cell
from robot_core.episodes import RATE_HZ
from robot_core.errors import Code
from robot_core.hand import MAX_OPENING_M
from robot_core.motion import Motion, Surroundings
from robot_core.process import tune_process
from robot_core.ros import messages, names
from robot_core.ros.clients import ActionCaller, raise_for
from robot_motion.roboplan_planner import RoboplanPlanner
from robot_sim.desk.tasks import TASKS, Judge

type Goals = Iterator[tuple[float, Counter[str]]]  # Each goal's work, and its counts.


def heaps(session: Session) -> Goals:
    operator = Operator(session.node)
    operator.await_graph(session.check)
    while True:
        result, in_box = (
            operator.clear_table(session.check, lambda _: None),
            operator.truth()["in_box"],
        )
        counts = Counter(objects=len(in_box), in_box=sum(in_box), attempts=result.attempts)
        yield result.dropped, counts + Counter([Code(result.status.code).name, *result.failures])
        operator.reset_scene()


def tasks(session: Session) -> Goals:
    """After each task the arm goes back, rising first, and the desk is put back too."""
    operator, cell = PromptOperator(session.node), load_cell(DESK_CELL)
    operator.await_graph(session.check)
    state, planner = session.service(GetArmState, names.ARM_STATE), RoboplanPlanner(cell)
    move = ActionCaller(session.node, MoveArm, names.MOVE_ARM)
    hand = ActionCaller(session.node, MoveHand, names.MOVE_HAND)
    start, free = np.array(state(GetArmState.Request()).positions), Surroundings(np.eye(4))
    for task, subgoals in itertools.cycle(TASKS.items()):
        result = operator.follow(shipped_prompt(task), False, session.check, lambda _: None)
        truth = operator.truth()
        judge = Judge.from_report(truth)
        counts = Counter(tasks=1, succeeded=judge.passes(subgoals), steps=result.steps)
        counts["late_steps"] = round((1 - result.on_time) * result.steps)
        yield result.steps / RATE_HZ / 60, counts + Counter([Code(result.status.code).name])
        hand(MoveHand.Goal(opening=MAX_OPENING_M))
        rise = planner.line(
            np.array(state(GetArmState.Request()).positions), np.array([0, 0, 0.12]), free
        )
        way = planner.timed_line(rise, 0.5).then(planner.timed_path(np.array([rise[-1], start])))
        raise_for(
            move(MoveArm.Goal(motion=messages.to_motion(Motion(way, free), cell.arm.joints))).status
        )
        operator.reset_scene()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("job", choices=["grasp", "mimic"])
    parser.add_argument("--picks", type=int, default=200)
    parser.add_argument("--minutes", type=float, default=30, help="of the policy's steps")
    parser.add_argument("--speed", type=float, default=1.0, help="at most this times real time")
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    tune_process()
    scene = {"seed": arguments.seed, "real_time_factor": arguments.speed}
    if arguments.job == "grasp":
        simulator = graph.simulator(DEFAULT_CELL, layout="heap", **scene)
        nodes, goals, wanted = (
            [*graph.grasp_and_drop(DEFAULT_CELL, True), simulator],
            heaps,
            arguments.picks,
        )
    else:
        simulator = graph.desk_simulator(DESK_CELL, **scene)
        nodes, goals, wanted = (
            [*graph.mimicplay(DESK_CELL, True), simulator],
            tasks,
            arguments.minutes,
        )
    with simulation(nodes, lambda _: None) as session:
        done, total, started = 0.0, Counter(), time.monotonic()
        for work, counts in goals(session):
            done, total = done + work, total + counts
            children = session.processes.children.items()
            memory = {name: psutil.Process(p.pid).memory_info().rss >> 20 for name, p in children}
            row = {"done": round(done, 1), "seconds": round(time.monotonic() - started), **total}
            print(json.dumps(row | {"mb": memory}), flush=True)
            if done >= wanted:
                break
