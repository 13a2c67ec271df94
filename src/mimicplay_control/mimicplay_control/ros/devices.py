"""Input devices that arrive on topics."""

from geometry_msgs.msg import PoseStamped
from sensor_msgs.msg import Joy
from std_msgs.msg import Bool

from mimicplay_control.teleop.joystick import Joystick, Layout
from mimicplay_control.teleop.pose_stream import PoseStream
from robot_core.errors import InputError
from robot_core.ros import geometry
from robot_core.ros.joint_feed import NEWEST
from robot_core.ros.node import PickplayNode


def joystick_on(node: PickplayNode, layout: Layout) -> Joystick:
    device = Joystick(layout)
    node.create_subscription(
        Joy, layout.topic, lambda joy: device.receive(node.now(), joy.axes, joy.buttons), NEWEST
    )
    return device


def poses_on(node: PickplayNode, topic: str, grip_topic: str | None, base_frame: str) -> PoseStream:
    device = PoseStream()

    def receive(message: PoseStamped) -> None:
        try:
            pose = geometry.from_pose(message.pose)
        except InputError as error:
            node.get_logger().error(f"{topic}: {error}", throttle_duration_sec=2)
        else:
            device.receive(node.now(), pose, message.header.frame_id == base_frame)

    node.create_subscription(PoseStamped, topic, receive, NEWEST)
    if grip_topic:
        node.create_subscription(
            Bool, grip_topic, lambda m: setattr(device, "grip", m.data), NEWEST
        )
    return device
