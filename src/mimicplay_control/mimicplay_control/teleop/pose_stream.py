"""Any stream of poses: a phone, a VR controller, another arm or a program."""

from mimicplay_control import actions
from mimicplay_control.teleop.device import MAX_INPUT_AGE_S, Steering
from robot_core.motion import ServoTarget
from robot_core.poses import Array, make_pose


class PoseStream:
    """Poses in the arm's base frame are targets. In any other frame only their motion counts.

    The stream is its own dead-man switch and clutch: when it pauses the arm holds, and when it goes
    on the hand follows from where it is.
    """

    def __init__(self) -> None:
        self.grip: bool | None = None
        self._latest: tuple[float, Array, bool] | None = None
        self._anchor: tuple[Array, Array] | None = None  # The device's pose, and the hand's.

    def receive(self, now: float, pose: Array, in_base_frame: bool) -> None:
        self._latest = now, pose, in_base_frame

    def read(self, now: float, base_from_tcp: Array) -> Steering | None:
        if self._latest is None or not abs(now - self._latest[0]) < MAX_INPUT_AGE_S:
            self._anchor = None
            return None
        _, pose, in_base_frame = self._latest
        if not in_base_frame:
            device, hand = self._anchor = self._anchor or (pose, base_from_tcp)
            turn = pose[:3, :3] @ device[:3, :3].T @ hand[:3, :3]
            pose = make_pose(turn, hand[:3, 3] + pose[:3, 3] - device[:3, 3])
        action = actions.to_action(base_from_tcp, ServoTarget(now, pose, False))
        return Steering(action[: actions.GRIP], self.grip)
