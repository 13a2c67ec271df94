"""The arm among the scenery in MoveIt, for collision queries."""

from array import array
from copy import copy

from geometry_msgs.msg import Pose
from moveit.core.planning_scene import PlanningScene
from moveit.core.robot_state import RobotState
from moveit_msgs.msg import AttachedCollisionObject, CollisionObject
from octomap_msgs.msg import Octomap
from shape_msgs.msg import SolidPrimitive
from std_msgs.msg import Header

from robot_core.cell import Cell
from robot_core.motion import Surroundings
from robot_core.poses import Array
from robot_core.ros import geometry
from robot_motion.octomap import octomap_bytes
from robot_motion.scenery import HELD, Scenery

_OCTOMAP = "<octomap>"


class MoveItWorld:
    """A planning scene holds one octomap, so each set of voxels has a scene of its own."""

    def __init__(
        self, empty: PlanningScene, cell: Cell, around: Surroundings, margin_m: float
    ) -> None:
        self._arm, scenery = cell.arm, Scenery.of(cell, around, margin_m)
        self.scenes = [self._scene(empty, scenery, name) for name in scenery.voxels or [""]]
        for name, (pose, size) in scenery.boxes.items():
            self.scenes[0].apply_collision_object(_box(name, cell.arm.base_frame, pose, size))
        if around.held is not None:
            box = _box(HELD, cell.arm.tcp_frame, around.held.tcp_from_box, around.held.size)
            attached = AttachedCollisionObject(link_name=cell.arm.tcp_frame, object=box)
            self.scenes[0].process_attached_collision_object(attached)
        self._state = copy(self.scenes[0].current_state)
        self._state.joint_positions = dict.fromkeys(cell.arm.finger_joints, around.opening / 2)

    def state(self, positions: Array) -> RobotState:
        """Valid until the next call."""
        self._state.set_joint_group_positions(self._arm.group, positions)
        self._state.update()
        return self._state

    def collides(self, positions: Array) -> bool:
        state = self.state(positions)
        return any(scene.is_state_colliding(state, self._arm.group) for scene in self.scenes)

    def _scene(self, empty: PlanningScene, scenery: Scenery, voxels: str) -> PlanningScene:
        scene = copy(empty)
        if voxels:
            stream = array("b", octomap_bytes(scenery.voxels[voxels], scenery.voxel_m))
            octomap = Octomap(binary=True, id="OcTree", resolution=scenery.voxel_m, data=stream)
            octomap.header.frame_id = self._arm.base_frame
            scene.process_octomap(octomap)
        for pair in scenery.allowed:
            names = (_OCTOMAP if name == voxels else name for name in pair)
            scene.allowed_collision_matrix.set_entry(*names, True)
        return scene


def _box(name: str, frame: str, pose: Array, size: Array) -> CollisionObject:
    return CollisionObject(
        header=Header(frame_id=frame),
        id=name,
        pose=geometry.to_pose(pose),
        primitives=[SolidPrimitive(type=SolidPrimitive.BOX, dimensions=size.tolist())],
        primitive_poses=[Pose()],
        operation=CollisionObject.ADD,
    )
