"""The arm, the table and the box in MuJoCo."""

import mujoco
import numpy as np

from robot_core.cell import Box, Cell
from robot_core.robot_model import robot_urdf
from robot_sim import world
from robot_sim.rendering import CAMERA_NAME

TIMESTEP_S, FRICTION = 0.002, 0.8
_TABLE_HEIGHT_M = 0.75
# The URDF's boxes leave notches above each fingertip, where the real finger is smooth. Rims and
# lips would hook into them.
_NECK_PROFILE = ((0.0005, 0.0362), (0.0152, 0.04), (0.0255, 0.021), (0.011, 0.021))
_FINGER_NECK = np.array([(x, y, z) for x in (-0.0087, 0.0087) for y, z in _NECK_PROFILE])
_WHITE, _DARK = (0.93, 0.93, 0.95, 1), (0.17, 0.17, 0.19, 1)


def cell_spec(cell: Cell) -> mujoco.MjSpec:
    """Its first joints and actuators are the arm's, then the two fingers'."""
    spec = mujoco.MjSpec.from_string(robot_urdf(cell))
    spec.compiler.fusestatic = spec.compiler.discardvisual = False
    world.set_physics(spec, TIMESTEP_S, FRICTION)
    _equip_arm(spec, cell)
    _furnish(spec, cell)
    return spec


def _equip_arm(spec: mujoco.MjSpec, cell: Cell) -> None:
    arm, contact = cell.arm, spec.default.geom
    spec.add_mesh(name="finger_neck", uservert=_FINGER_NECK.ravel())
    for finger in arm.hand_links[1:]:
        spec.body(finger).add_geom(type=mujoco.mjtGeom.mjGEOM_MESH, meshname="finger_neck", mass=0)
    for body in spec.bodies[1:]:
        body.gravcomp = 1
        for geom in body.geoms:
            geom.rgba = _DARK if "finger" in body.name or body.name.endswith("0") else _WHITE
            geom.condim, geom.friction = contact.condim, contact.friction
            geom.solref, geom.solimp = contact.solref, contact.solimp
            geom.conaffinity = 0  # The links' shapes overlap at the joints.
    # With the real controller's gains, it lags and sags as a real arm does.
    for name, stiffness, damping in zip(arm.joints, arm.stiffness, arm.damping, strict=True):
        joint = spec.joint(name)
        joint.armature, joint.frictionloss = 0.1, 0.0  # The real arm compensates its friction.
        world.add_servo(spec, name, stiffness, joint.actfrcrange[1], damping)
    for name in arm.finger_joints:
        world.drive_finger(spec, spec.joint(name))
    for equality in list(spec.equalities):
        spec.delete(equality)
    world.couple_fingers(spec, *arm.finger_joints)


def _furnish(spec: mujoco.MjSpec, cell: Cell) -> None:
    room = spec.worldbody
    room.add_camera(name=CAMERA_NAME)
    sun = mujoco.mjtLightType.mjLIGHT_DIRECTIONAL
    room.add_light(
        pos=[0.8, -0.6, 2], dir=[-0.2, 0.3, -1], diffuse=[0.45] * 3, type=sun, castshadow=False
    )
    spec.visual.headlight.ambient, spec.visual.headlight.diffuse = [0.4] * 3, [0.35] * 3
    sky, gradient = mujoco.mjtTexture.mjTEXTURE_SKYBOX, mujoco.mjtBuiltin.mjBUILTIN_GRADIENT
    spec.add_texture(type=sky, builtin=gradient, rgb1=[1] * 3, rgb2=[0.7] * 3, width=32, height=192)
    floor = [0, 0, cell.table.top - _TABLE_HEIGHT_M]
    room.add_geom(
        type=mujoco.mjtGeom.mjGEOM_PLANE, size=[9, 9, 1], pos=floor, rgba=[0.7, 0.73, 0.78, 1]
    )

    def add(box: Box, rgba: tuple[float, ...]) -> mujoco.MjsGeom:
        turn, half = world.yaw_quaternion(box.yaw), np.divide(box.size, 2)
        return room.add_geom(
            type=mujoco.mjtGeom.mjGEOM_BOX, pos=box.center, size=half, quat=turn, rgba=rgba
        )

    add(cell.table, (0.72, 0.6, 0.46, 1)).name = "table"
    for panel in cell.box_panels:
        add(panel, (0.2, 0.38, 0.62, 1))
