"""What is timed, through which interface, on which inputs and beside which peer."""

from dataclasses import dataclass

_HERE, _ROS = "robot_bringup.bench.speed.", "robot_bringup.ros.speed:"


@dataclass(frozen=True)
class Case:
    feature: str
    interface: str
    timed: str  # What one sample is.
    function: str
    inputs: tuple[str, ...]  # The usual one, and the large one if there is any.
    needs: tuple[str, ...] = ()  # Functions of `inputs.py`.
    peer: tuple[str, str] | None = None  # Its name and function.


def _feature(name: str, inputs: tuple[str, ...], needs: str, *rows: tuple[str, ...]) -> list[Case]:
    """Each row is an interface, a sample and a function, and then any peer."""
    return [
        Case(name, interface, timed, _path(function), inputs, tuple(needs.split()), _peer(*peer))
        for interface, timed, function, *peer in rows
    ]


def _path(function: str) -> str:
    return _HERE + function if ":" in function else _ROS + function


def _peer(name: str = "", function: str = "") -> tuple[str, str] | None:
    return (name, _path(function)) if name else None


_FRAMES = "640x480, 1 object", "2048x1536, 10 objects"
_HEAPS = "1 object", "a heap of 10"
CASES = [
    *_feature("start-up", ("none",), "", ("command", "--help", "commands:show_help")),
    *_feature("start-up", _FRAMES, "frames", ("python", "to a first plan", "commands:first_plan")),
    *_feature(
        "start-up",
        ("a heap of 5", "a heap of 12"),
        "",
        ("ros", "the grasp demo, to motion", "commands:start_grasp_demo"),
    ),
    *_feature(
        "start-up",
        ("a 13 s prompt", "a 127 s prompt"),
        "prompt",
        ("ros", "the mimic demo, to motion", "commands:start_mimic_demo"),
    ),
    *_feature(
        "grasps",
        _FRAMES,
        "frames",
        ("python", "a frame", "grasps:by_depth", "--peer", "commands:grasp_peer"),
        ("command", "one frame, in all", "commands:grasp"),
        ("ros", "a frame", "grasps_by_depth"),
    ),
    *_feature(
        "fastsam",
        _FRAMES,
        "frames",
        ("python", "a frame", "grasps:by_fastsam"),
        ("command", "one frame, in all", "commands:grasp_by_fastsam"),
        ("ros", "a frame", "grasps_by_fastsam"),
    ),
    *_feature(
        "planning",
        _HEAPS,
        "cell_frames",
        ("python", "a pick's motions", "picks:embedded", "MoveIt", "moveit"),
        ("ros", "a pick's motions", "planning"),
    ),
    *_feature(
        "pick",
        _HEAPS,
        "",
        ("python", "a pick, without waiting", "picks:whole"),
        ("command", "the demo, in all", "commands:demo"),
        ("ros", "a pick", "pick"),
        ("ros", "frame to motion", "frame_to_motion"),
    ),
    *_feature(
        "hands",
        ("3 s of video", "30 s"),
        "videos",
        ("python", "a pair", "hands:ours", "MediaPipe", "hands:mediapipe"),
        ("command", "the videos, in all", "commands:hands"),
        ("ros", "a pair", "hands"),
    ),
    *_feature(
        "policy",
        ("640x480 views", "2048x1536 views"),
        "reference_weights",
        ("python", "a step", "policy:shipped", "reference size", "policy:reference"),
        ("ros", "a step", "policy"),
    ),
    *_feature(
        "data",
        ("20 scenes", "200 scenes"),
        "",
        ("command", "grasp data, in all", "commands:grasp_data"),
    ),
    *_feature(
        "data",
        ("1 demonstration", "10 demonstrations"),
        "",
        ("command", "demonstrations, in all", "commands:demonstrations"),
    ),
    *_feature("data", ("4 scenes", "40 scenes"), "", ("python", "a grasp scene", "data:scenes")),
    *_feature(
        "training",
        ("20 scenes", "200 scenes"),
        "grasp_data",
        ("python", "a step of GDN", "training:gdn"),
        ("command", "30 steps of GDN, in all", "commands:train_gdn"),
    ),
    *_feature(
        "training",
        ("1 demonstration", "10 demonstrations"),
        "demonstrations",
        ("python", "a step of the planner", "training:planner"),
        ("python", "a step of the policy", "training:policy"),
        ("command", "30 of the policy, in all", "commands:train_policy"),
    ),
    *_feature(
        "replay",
        ("a 3 s bag", "a 30 s bag"),
        "bag",
        ("command", "a 50 ms step", "commands:replay"),
    ),
]
FEATURES = list(dict.fromkeys(case.feature for case in CASES))
