"""What a launch starts, and what it refuses. Nothing is started here."""

from importlib.util import find_spec

import numpy as np
import pytest

from robot_bringup import deployment as deploying
from robot_bringup import graph
from robot_bringup.deployment import Drivers, GraspAndDrop, MimicPlay, Record
from robot_core.cell import DEFAULT_CELL, DESK_CELL, load_cell
from robot_core.errors import InputError
from robot_core.hand_eye import KINECT_FRAME, HandEye, save_hand_eye
from robot_core.robot_model import Kinematics
from robot_motion.limits import Limits

ADDRESS = "arm.invalid"


@pytest.fixture
def lab(tmp_path, monkeypatch):
    """Arguments for a calibrated cell, with any changes to its file."""
    monkeypatch.delenv("ROS_DOMAIN_ID", raising=False)
    monkeypatch.setattr(deploying, "require_moveit", lambda: None)
    save_hand_eye(HandEye(KINECT_FRAME, np.eye(4)), tmp_path / "hand_eye.json")
    save_hand_eye(HandEye("camera_link", np.eye(4)), tmp_path / "imported.json")
    (tmp_path / "FastSAM-s.pt").touch()

    def arguments(old="", new="", **others):
        text = DEFAULT_CELL.read_text().replace("# calibration:", "calibration:").replace(old, new)
        (tmp_path / "cell.yaml").write_text(text)
        files = {"cell": tmp_path / "cell.yaml", "segmenter_weights": tmp_path / "FastSAM-s.pt"}
        return {name: str(path) for name, path in files.items()} | {"robot_ip": ADDRESS} | others

    return arguments


def started(kind, arguments):
    return {node.name: node.parameters for node in kind.parse(arguments).deploy().nodes}


def test_by_default_each_launch_is_the_demos_graph_on_the_simulator():
    for kind, nodes in (
        (GraspAndDrop, graph.grasp_and_drop(DEFAULT_CELL, True)),
        (MimicPlay, graph.mimicplay(DESK_CELL, True)),
        (Record, [graph.arm_commander(DESK_CELL, True)]),
    ):
        deployment = kind().deploy()
        assert deployment.simulated
        assert [n.name for n in deployment.nodes] == [*(n.name for n in nodes), "simulator"]


def test_hardware_starts_slowly_with_moveit_and_fastsam_by_the_wall_clock(lab):
    nodes = started(GraspAndDrop, lab())
    assert {"franka_setup", "depth_camera", "hand_eye"} < nodes.keys()
    assert "simulator" not in nodes
    assert nodes["arm_commander"]["max_speed"] == nodes["motion_planner"]["max_speed"] == 0.2
    assert nodes["perception"]["segmenter"] == "fastsam"
    assert nodes["motion_planner"]["planner"] == "moveit"
    assert not any(parameters.get("use_sim_time") for parameters in nodes.values())


@pytest.mark.skipif(bool(find_spec("moveit")), reason="MoveIt is installed")
def test_without_moveit_a_launch_that_needs_it_says_what_to_install():
    with pytest.raises(InputError, match=r"ros-jazzy-moveit-py.*planner:=embedded"):
        started(GraspAndDrop, {"planner": "moveit"})


def test_two_computers_share_the_nodes_and_one_has_the_driver(lab):
    robot, compute = (GraspAndDrop.parse(lab(part=part)).deploy() for part in ("robot", "compute"))
    assert sorted(n.name for n in robot.nodes + compute.nodes) == sorted(
        started(GraspAndDrop, lab())
    )
    assert "arm_commander" in [node.name for node in robot.nodes]
    assert (robot.robot_ip, compute.robot_ip) == (ADDRESS, None)


def test_the_drivers_alone_need_no_calibration_and_cannot_move_the_arm():
    assert list(started(Drivers, {"cell": str(DEFAULT_CELL), "robot_ip": ADDRESS})) == [
        "depth_camera"
    ]


def test_a_preset_gives_a_stock_drivers_topics_and_leaves_the_camera_to_it(lab):
    topics = DEFAULT_CELL.read_text().partition("color_topic")[2].partition("camera_info")[0]
    arguments = lab(f"color_topic{topics}camera_info", "preset: realsense")
    deployment = GraspAndDrop.parse(arguments).deploy()
    assert "aligned_depth_to_color" in deployment.cell.cameras.depth.depth_topic
    assert "depth_camera" not in [node.name for node in deployment.nodes]


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"old": "calibration: hand", "new": "# "}, "no cameras.depth.calibration"),
        ({"old": "hand_eye.json", "new": "lost.json"}, "lost.json is missing"),
        ({"old": "hand_eye.json", "new": "imported.json"}, "frame camera_link"),
        ({"old": "robot: fr3", "new": "robot: panda"}, "cannot drive a panda"),
        ({"old": "keep_out", "new": "Keepout"}, "Keepout is not a key here; did you mean keep_out"),
        ({"old": "/rgb/image_raw", "new": "/rgb/image-raw"}, "not a ROS topic"),
        ({"cell": ""}, "needs cell:="),
        ({"camera": "table.mkv"}, "must not move by a recording"),
        ({"segmenter_weights": "/nowhere.pt"}, "weights are not at /nowhere.pt"),
        ({"speed": "20"}, "speed"),
        ({"hardware": "ture"}, "hardware"),
    ],
)
def test_hardware_is_refused_with_the_cause(lab, change, cause):
    with pytest.raises(InputError, match=cause):
        started(GraspAndDrop, lab(**change))


def test_a_real_arm_gets_neither_a_simulations_domain_nor_its_weights(lab, monkeypatch):
    with pytest.raises(InputError, match="needs weights"):
        started(MimicPlay, {"cell": str(DESK_CELL), "hardware": "true"})
    monkeypatch.setenv("ROS_DOMAIN_ID", "215")
    with pytest.raises(InputError, match="for simulations"):
        started(GraspAndDrop, lab())


def test_the_panda_has_its_own_names_and_limits(lab, tmp_path, cell):
    lab("robot: fr3", "robot: panda")
    panda = load_cell(tmp_path / "cell.yaml")
    kinematics, home = Kinematics(panda), np.array(panda.arm.home)
    limits = Limits.of(panda, kinematics.scene)
    assert panda.arm.joints[0] == "panda_joint1"
    assert (limits.lower[5], limits.velocity[6]) == pytest.approx((-0.0175, 2.61 * panda.speed))
    assert np.allclose(kinematics.tcp_pose(home), Kinematics(cell).tcp_pose(home))
