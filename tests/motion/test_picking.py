"""The task, planners and commander on the simulator, without ROS."""

from contextlib import closing
from dataclasses import replace
from unittest.mock import Mock

import numpy as np
import pytest

from gdn_grasping.task import Goal, GraspAndDrop, Phase, Progress
from robot_bringup.bench.direct_cell import DirectServices
from robot_core.cell import Box
from robot_core.errors import Code, RobotError, suppress_code
from robot_core.poses import make_pose
from robot_core.scene import Grasp, Target
from robot_motion.pick_planner import PickPlanner
from robot_motion.roboplan_planner import RoboplanPlanner
from robot_sim import layouts, procedural, truth, world
from robot_sim.simulated_cell import SimulatedCell
from staging import block, cell_with

CUBE = block(0.04, 0.04, 0.04)
DOWN = np.diag([1.0, -1, -1])


@pytest.fixture
def stage(cell, planner):
    sims = []

    def build(*placed, cell=cell):
        sims.append(cell_with(cell, *placed))
        return sims[-1], DirectServices(sims[-1], planner, PickPlanner(cell, RoboplanPlanner(cell)))

    yield build
    for sim in sims:
        sim.close()


def run(services, cell, goal=None, report=lambda _: None):
    progress = Progress()
    GraspAndDrop(services, np.array(cell.arm.home)).run(goal or Goal(), progress, report)
    return progress


def tcp(sim):
    return world.body_pose(sim.data, sim.cell.arm.tcp_frame)


def test_the_tool_centre_point_arrives_on_a_2_cm_cube_by_a_straight_approach(stage):
    sim, services = stage((block(0.02, 0.02, 0.02), 0.5, -0.1, 0))
    grasp = Grasp(make_pose(DOWN, [0.5, -0.1, 0.013]), 0.08, 1.0, 1)
    far = replace(grasp, pose=make_pose(DOWN, [1.0, -0.1, 0.013]))
    plan = services.plan_pick(sim.positions, services.observe(None), [far, grasp])
    assert plan.chosen == 1

    kinematics = RoboplanPlanner(sim.cell)
    line = np.array([kinematics.tcp_pose(q)[:3, 3] for q in plan.approach.trajectory.positions])
    assert abs(line[:, :2] - [0.5, -0.1]).max() < 2e-4
    assert line[0, 2] - line[-1, 2] > 0.099
    services.move(plan.reach)
    services.move(plan.approach)
    np.testing.assert_allclose(tcp(sim)[:3, 3], grasp.pose[:3, 3], atol=0.001)
    services.grip()
    services.move(plan.lift)
    assert sim.data.body("item0").xpos[2] == pytest.approx(0.51, abs=0.02)


@pytest.mark.parametrize("true_width", [0.01, 0.07])
def test_an_object_3_cm_wider_or_narrower_than_it_looked_stays_held(stage, true_width):
    sim, services = stage((block(0.04, 0.04, 0.03), 0.5, 0, 0))
    grasp = Grasp(make_pose(DOWN, [0.5, 0, 0.016]), 0.08, 1.0, 1)
    plan = services.plan_pick(sim.positions, services.observe(None), [grasp])
    sim, services = stage((block(0.04, true_width, 0.03), 0.5, 0, 0))
    services.move(plan.reach)
    services.move(plan.approach)
    services.grip()
    services.move(plan.lift)
    services.driver.sleep(2.0)
    assert sim.opening == pytest.approx(true_width, abs=0.003)
    assert sim.data.body("item0").xpos[2] > 0.3


@pytest.mark.parametrize("is_known", [True, False])
def test_an_object_held_at_the_top_of_the_image_can_still_be_delivered(stage, is_known):
    sim, services = stage((block(0.2, 0.03, 0.03), 0.46, -0.25, 0))
    grasp = Grasp(make_pose(DOWN, [0.46, -0.25, 0.018]), 0.08, 1.0, 1)
    plan = services.plan_pick(sim.positions, services.observe(None), [grasp])
    services.move(plan.reach)
    services.move(plan.approach)
    services.grip()
    services.move(plan.lift)
    held = plan.lift.surroundings.held if is_known else None
    around = replace(services.observe(None).surroundings, held=held)
    for motion in services.plan_delivery(services.arm_state().positions, around):
        services.move(motion)
    services.open_hand(0.08)
    services.driver.sleep(1.0)
    assert truth.in_box(sim) == [True]


@pytest.mark.parametrize("seed", [1001, 1007])
def test_a_carry_that_is_stopped_again_and_again_can_always_go_on(cell, planner, seed):
    rng, motions = layouts.run_rng(seed), RoboplanPlanner(cell)
    items = layouts.choose_items(6, None, layouts.Layout.APART, rng)
    with closing(SimulatedCell(cell, items, layouts.Layout.APART, rng)) as sim:
        services = DirectServices(sim, planner, PickPlanner(cell, motions))
        seen = services.observe(None)
        grasps = planner.plan(seen.scene).grasps
        plan = services.plan_pick(sim.positions, seen, grasps)
        services.open_hand(grasps[plan.chosen].width)
        services.move(plan.reach)
        services.move(plan.approach)
        services.grip()
        lift, transfer = plan.lift, plan.transfer
        for _ in range(7):
            services.move(lift)

            def stop(due=sim.time + 0.7):
                if sim.time > due:
                    raise RobotError(Code.CANCELLED, "enough")

            with suppress_code(Code.CANCELLED):
                services.move(transfer, stop)
            around, start = services.observe(None).surroundings, services.arm_state().positions
            for held in (None, plan.lift.surroundings.held):  # A new planner remembers nothing.
                lift, transfer = PickPlanner(cell, motions).deliver(
                    start, replace(around, held=held)
                )
        services.move(lift)
        services.move(transfer)
        services.open_hand(0.08)
        services.driver.sleep(1.0)
        assert sum(truth.in_box(sim)) == 1


def test_a_covered_object_is_tried_last(stage):
    sim, services = stage((CUBE, 0.5, -0.2, 0), (CUBE, 0.5, 0.1, 0))
    seen = services.observe(None)
    anchors = {i: seen.scene.anchor_of(i) for i in seen.scene.object_ids}
    grasps = [Grasp(make_pose(DOWN, [*a[:2], 0.025]), 0.08, 1.0, i) for i, a in anchors.items()]
    assert services.plan_pick(sim.positions, seen, grasps).chosen == 0

    cover = np.vstack([seen.surroundings.obstacles, [*grasps[0].pose[:2, 3], 0.15]])
    around = replace(seen.surroundings, obstacles=cover)
    motions = Mock(wraps=RoboplanPlanner(sim.cell))
    plan = PickPlanner(sim.cell, motions).pick(sim.positions, around, seen.scene, grasps)
    assert plan.chosen == 1
    np.testing.assert_array_equal(motions.solutions.call_args_list[0].args[0], grasps[1].pose)


def test_the_hand_takes_its_opening_while_the_arm_reaches(stage):
    sim, services = stage((block(0.02, 0.02, 0.03), 0.5, 0, 0))
    grasp = Grasp(make_pose(DOWN, [0.5, 0, 0.016]), 0.04, 1.0, 1)
    reach = services.plan_pick(sim.positions, services.observe(None), [grasp]).reach
    seen = []
    services.move(reach, lambda: seen.append((abs(sim.velocities).max(), sim.opening)), True)
    assert any(speed > 0.05 and 0.045 < opening < 0.075 for speed, opening in seen)
    assert sim.opening == pytest.approx(0.04, abs=0.001)


def test_an_obstacle_outside_the_workspace_is_never_touched(stage, cell):
    sim, services = stage((CUBE, 0.45, -0.1, 0), (block(0.05, 0.05, 0.62), 0.42, 0.3, 0))
    before = world.body_pose(sim.data, "item1")
    run(services, cell)
    assert truth.in_box(sim) == [True, False]
    np.testing.assert_allclose(world.body_pose(sim.data, "item1"), before, atol=0.001)


@pytest.mark.parametrize(
    ("phase", "code"), [(Phase.GRASPING, "EMPTY_HAND"), (Phase.CARRYING, "DROPPED")]
)
def test_an_empty_hand_or_a_drop_is_noticed_and_the_object_is_picked_again(
    stage, cell, phase, code
):
    sim, services = stage((CUBE, 0.5, 0.05, 0))

    def snatch(progress):
        if progress.phase == phase and progress.attempts == 1:
            sim.data.joint("item0").qpos = [0.55, -0.25, 0.021, 1, 0, 0, 0]

    progress = run(services, cell, report=snatch)
    assert (progress.attempts, progress.dropped, progress.failures) == (2, 1, [code])
    assert truth.in_box(sim) == [True]


def test_an_object_out_of_reach_is_reported_with_the_counts_and_nothing_moves(stage, cell):
    roomy = cell.model_copy(update={"workspace": Box(center=(0.6, 0, 0), size=(1, 1.6, 1))})
    roomy = roomy.model_copy(
        update={"keep_out": [Box(center=(0.7, -0.2, 0.1), size=(0.3, 0.3, 0.2))]}
    )
    sim, services = stage((CUBE, 0.7, -0.2, 0), cell=roomy)
    with pytest.raises(
        RobotError, match=r"collision \d+, table \d+, width \d+.* reach [1-9]"
    ) as caught:
        run(services, roomy)
    assert caught.value.code == Code.UNREACHABLE
    np.testing.assert_allclose(sim.positions, cell.arm.home, atol=1e-3)


def test_an_empty_table_is_reported(stage, cell):
    with pytest.raises(RobotError) as caught:
        run(stage()[1], cell)
    assert caught.value.code == Code.NO_OBJECT


def test_a_named_object_is_the_only_one_taken(stage, cell):
    sim, services = stage((CUBE, 0.45, -0.2, 0), (CUBE, 0.55, 0.1, 0))
    scene = services.observe(None).scene
    wanted = min(scene.object_ids, key=lambda i: scene.anchor_of(i)[1])
    run(services, cell, Goal(Target(object_id=wanted)))
    assert truth.in_box(sim) == [True, False]


def test_a_blocked_arm_is_noticed(stage, cell):
    sim, services = stage((CUBE, 0.5, -0.2, 0))
    sim.model.dof_damping[:7] = 1e6
    with pytest.raises(RobotError) as caught:
        run(services, cell)
    assert caught.value.code == Code.TRACKING_ERROR
    np.testing.assert_allclose(sim.controller.desired[0], sim.positions, atol=0.01)


def test_a_cup_held_by_its_rim_is_let_go(stage, cell):
    cup = procedural.make_shape("cup", np.random.default_rng(2))
    sim, services = stage((cup.stretched(0.085 / np.ptp(cup.vertices, axis=0)), 0.5, 0, 0))
    assert run(services, cell).attempts == 1
    assert truth.in_box(sim) == [True]


def test_a_table_that_is_higher_than_the_cell_file_says_is_used_as_seen(cell, planner):
    raised = cell.model_copy(update={"table": Box(center=(0.55, 0, 0.035), size=(0.7, 1.6, 0.05))})
    stale = cell.model_copy(update={"table": Box(center=(0.55, 0, -0.025), size=(0.7, 1.6, 0.05))})
    with closing(cell_with(raised, (CUBE, 0.5, -0.1, 0))) as sim:
        sim.cell = stale
        run(DirectServices(sim, planner, PickPlanner(stale, RoboplanPlanner(stale))), stale)
        assert truth.in_box(sim) == [True]
