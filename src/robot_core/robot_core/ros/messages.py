"""Pickplay's own types, to and from messages."""

from collections import Counter

import numpy as np
from builtin_interfaces.msg import Duration
from robot_interfaces import msg
from robot_interfaces.srv import PlanGrasps
from sensor_msgs.msg import JointState
from trajectory_msgs.msg import JointTrajectory, JointTrajectoryPoint

from robot_core.errors import InputError
from robot_core.motion import Held, Motion, ServoTarget, Surroundings, Trajectory
from robot_core.poses import Array
from robot_core.ros import geometry
from robot_core.ros.geometry import from_points, from_pose, to_array, to_pose
from robot_core.scene import Cause, Grasp, TableScene, Target


def to_scene(scene: TableScene) -> msg.TableScene:
    message = msg.TableScene(base_from_table=to_pose(scene.base_from_table), remark=scene.remark)
    message.points, message.labels = to_array(scene.points), to_array(scene.labels, "i")
    message.viewpoint = geometry.to_xyz(scene.viewpoint)
    message.header.stamp = geometry.to_time(scene.time)
    return message


def from_scene(message: msg.TableScene) -> TableScene:
    points, labels = from_points(message.points), np.array(message.labels, np.int32)
    if len(points) != len(labels) or not np.isfinite(points).all():
        raise InputError("a scene needs finite points, and one label for each")
    pose, viewpoint = from_pose(message.base_from_table), geometry.xyz(message.viewpoint)
    time = geometry.stamp_of(message)
    return TableScene(pose, points, labels, viewpoint, message.remark, time)


def to_grasp(grasp: Grasp) -> msg.Grasp:
    return msg.Grasp(
        pose=to_pose(grasp.pose), width=grasp.width, score=grasp.score, object_id=grasp.object_id
    )


def from_grasp(message: msg.Grasp) -> Grasp:
    return Grasp(from_pose(message.pose), message.width, message.score, message.object_id)


def rejections_in(reply: PlanGrasps.Response) -> Counter[Cause]:
    return Counter(dict(zip(map(Cause, reply.causes), reply.counts, strict=True)))


def to_target(target: Target | None) -> msg.Target:
    if target is None:
        return msg.Target()
    if target.object_id is not None:
        return msg.Target(kind=msg.Target.OBJECT_ID, object_id=target.object_id)
    if target.pixel is not None:
        return msg.Target(kind=msg.Target.PIXEL, pixel=list(target.pixel))
    if target.mask is not None:
        return msg.Target(kind=msg.Target.MASK, mask=geometry.to_image(target.mask > 0, "mono8"))
    if target.box is not None:
        return msg.Target(kind=msg.Target.BOX, box=list(target.box))
    assert target.point is not None
    return msg.Target(kind=msg.Target.POINT, point=geometry.to_xyz(target.point))


def from_target(message: msg.Target) -> Target | None:
    match message.kind:
        case msg.Target.ANY:
            return None
        case msg.Target.OBJECT_ID:
            return Target(object_id=message.object_id)
        case msg.Target.PIXEL:
            return Target(pixel=(int(message.pixel[0]), int(message.pixel[1])))
        case msg.Target.MASK:
            return Target(mask=geometry.from_image(message.mask))
        case msg.Target.BOX:
            left, top, right, bottom = map(int, message.box)
            return Target(box=(left, top, right, bottom))
        case msg.Target.POINT:
            return Target(point=geometry.xyz(message.point))
    raise InputError(f"there is no kind of target numbered {message.kind}")


def to_surroundings(around: Surroundings) -> msg.Surroundings:
    message = msg.Surroundings(base_from_table=to_pose(around.base_from_table))
    message.obstacles, message.touchable = to_array(around.obstacles), to_array(around.touchable)
    message.opening = float(around.opening)
    if around.held is not None:
        message.tcp_from_held = to_pose(around.held.tcp_from_box)
        message.held_size = around.held.size.astype(float)
    return message


def from_surroundings(message: msg.Surroundings) -> Surroundings:
    size = np.array(message.held_size)
    return Surroundings(
        from_pose(message.base_from_table),
        from_points(message.obstacles),
        from_points(message.touchable),
        message.opening,
        Held(from_pose(message.tcp_from_held), size) if size.any() else None,
    )


def to_trajectory(trajectory: Trajectory, joints: list[str]) -> JointTrajectory:
    rows = zip(trajectory.times, trajectory.positions, trajectory.velocities, strict=True)
    points = [
        JointTrajectoryPoint(
            positions=to_array(positions, "d"),
            velocities=to_array(velocities, "d"),
            time_from_start=geometry.to_time(time, Duration),
        )
        for time, positions, velocities in rows
    ]
    return JointTrajectory(joint_names=joints, points=points)


def from_trajectory(message: JointTrajectory, joints: list[str]) -> Trajectory:
    points = message.points
    if list(message.joint_names) != joints:
        raise InputError(f"a trajectory must name the joints {', '.join(joints)}, in that order")
    if any(not len(p.positions) == len(p.velocities) == len(joints) for p in points):
        raise InputError("each point of a trajectory needs every joint's position and velocity")
    return Trajectory(
        np.array([geometry.seconds(point.time_from_start) for point in points]),
        np.array([point.positions for point in points]),
        np.array([point.velocities for point in points]),
    )


def to_motion(motion: Motion, joints: list[str]) -> msg.Motion:
    return msg.Motion(
        trajectory=to_trajectory(motion.trajectory, joints),
        surroundings=to_surroundings(motion.surroundings),
    )


def from_motion(message: msg.Motion, joints: list[str]) -> Motion:
    trajectory = from_trajectory(message.trajectory, joints)
    return Motion(trajectory, from_surroundings(message.surroundings))


def to_servo_target(target: ServoTarget, source: str, base_frame: str) -> msg.ServoTarget:
    message = msg.ServoTarget(source=source, pose=to_pose(target.base_from_tcp), grip=target.grip)
    message.header.stamp, message.header.frame_id = geometry.to_time(target.time), base_frame
    return message


def from_servo_target(message: msg.ServoTarget, base_frame: str) -> ServoTarget:
    if message.header.frame_id not in ("", base_frame):
        raise InputError(f"it is in the frame {message.header.frame_id!r}, not {base_frame}")
    return ServoTarget(geometry.stamp_of(message), from_pose(message.pose), message.grip)


def joint_values(message: JointState, joints: list[str], field: str = "position") -> Array | None:
    """Values in the order of `joints`, or None unless the message has a finite one for each."""
    by_name = dict(zip(message.name, getattr(message, field), strict=False))
    values = np.array([by_name.get(joint, np.nan) for joint in joints])
    return values if np.isfinite(values).all() else None
