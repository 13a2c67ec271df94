"""Objects in a MuJoCo world: adding them, laying them out and letting them settle."""

from dataclasses import dataclass

import mujoco
import numpy as np
from scipy.spatial import ConvexHull
from scipy.spatial.transform import Rotation

from robot_core.poses import Array, make_pose
from robot_sim.shape import Shape

HIDDEN_GROUP = 3  # MuJoCo does not draw this group.
PARKING_HEIGHT_M = 1000.0
SQUEEZE_N = 35.0  # For each finger: half of the hand's continuous 70 N.


@dataclass(frozen=True)
class Item:
    shape: Shape
    density: float = 500.0  # kg/m^3
    color: tuple[float, ...] = (0.8, 0.3, 0.2)


def set_physics(spec: mujoco.MjSpec, timestep_s: float, friction: float) -> None:
    """Contacts stiff enough to pinch a light object without creep, and no stiffer: they chatter."""
    spec.compiler.degree = False
    spec.option.timestep = timestep_s
    spec.option.integrator = mujoco.mjtIntegrator.mjINT_IMPLICITFAST
    spec.option.cone = mujoco.mjtCone.mjCONE_ELLIPTIC
    spec.option.impratio = 10
    spec.option.tolerance = 1e-6
    geom = spec.default.geom
    geom.condim, geom.friction = 4, [friction, 0.005 * friction, 0.0001]
    geom.solref, geom.solimp = [2.2 * timestep_s, 1], [0.95, 0.99, 0.001, 0.5, 2]
    spec.stat.extent = 1.0
    spec.visual.map.znear, spec.visual.map.zfar = 0.05, 10
    spec.visual.quality.shadowsize = spec.visual.quality.offsamples = 0


def add_servo(
    spec: mujoco.MjSpec, joint: str, stiffness: float, limit: float, damping: float = 0.0
) -> None:
    servo = spec.add_actuator(target=joint, trntype=mujoco.mjtTrn.mjTRN_JOINT)
    servo.set_to_position(kp=stiffness, kv=damping)
    servo.forcerange = [-limit, limit]


def drive_finger(spec: mujoco.MjSpec, joint: mujoco.MjsJoint) -> None:
    """A geared drive, which squeezes with a set force."""
    joint.armature, joint.damping[0] = 1.0, 220.0
    add_servo(spec, joint.name, 20_000, SQUEEZE_N)


def couple_fingers(spec: mujoco.MjSpec, left: str, right: str) -> None:
    """One motor drives both of the hand's fingers."""
    coupling = spec.add_equality(type=mujoco.mjtEq.mjEQ_JOINT, name1=left, name2=right)
    coupling.data[:5] = [0, 1, 0, 0, 0]
    coupling.solref, coupling.solimp = spec.default.geom.solref, spec.default.geom.solimp


def add_items(spec: mujoco.MjSpec, items: list[Item]) -> None:
    """Add free bodies `item0`, `item1`, ..., parked far away until they are placed."""
    mesh_type = mujoco.mjtGeom.mjGEOM_MESH
    for i, item in enumerate(items):
        name, shape = f"item{i}", item.shape
        body = spec.worldbody.add_body(name=name, pos=[i, 0, PARKING_HEIGHT_M])
        body.add_freejoint(name=name)
        spec.add_mesh(
            name=name,
            uservert=shape.vertices.ravel(),
            userface=shape.faces.ravel(),
            inertia=mujoco.mjtMeshInertia.mjMESH_INERTIA_SHELL,
        )
        body.add_geom(
            type=mesh_type, meshname=name, contype=0, conaffinity=0, mass=0, rgba=[*item.color, 1]
        )
        volumes = np.array([ConvexHull(hull).volume for hull in shape.hulls])
        masses = np.clip(item.density * volumes.sum(), 0.02, 0.7) * volumes / volumes.sum()
        for k, (hull, mass) in enumerate(zip(shape.hulls, masses, strict=True)):
            spec.add_mesh(name=f"{name}_{k}", uservert=hull.ravel())
            body.add_geom(type=mesh_type, meshname=f"{name}_{k}", mass=mass, group=HIDDEN_GROUP)


def yaw_quaternion(yaw: float) -> list[float]:
    return [np.cos(yaw / 2), 0, 0, np.sin(yaw / 2)]


def body_pose(data: mujoco.MjData, name: str) -> Array:
    body = data.body(name)
    return make_pose(body.xmat.reshape(3, 3), body.xpos)


def contact_bodies(model: mujoco.MjModel, data: mujoco.MjData) -> Array:
    """The pair of bodies (N, 2) at each contact."""
    return np.asarray(model.geom_bodyid[data.contact.geom])


def touching(model: mujoco.MjModel, data: mujoco.MjData, body: int) -> set[int]:
    pairs = contact_bodies(model, data)
    return {*pairs[pairs[:, 0] == body, 1].tolist(), *pairs[pairs[:, 1] == body, 0].tolist()}


def put_down(
    model: mujoco.MjModel, data: mujoco.MjData, index: int, shape: Shape, turn: Rotation, at: Array
) -> None:
    """Hold an item just above the spot `at` on the table, or above whatever already lies there."""
    joint = data.joint(f"item{index}")
    lowest = turn.apply(np.vstack(shape.hulls))[:, 2].min()
    joint.qpos = [at[0], at[1], at[2] - lowest + 0.001, *np.roll(turn.as_quat(), 1)]
    joint.qvel = 0
    while True:
        mujoco.mj_kinematics(model, data)
        mujoco.mj_collision(model, data)
        if not touching(model, data, model.body(f"item{index}").id):
            return
        joint.qpos[2] += 0.008


def settle(model: mujoco.MjModel, data: mujoco.MjData, indices: list[int]) -> None:
    """Step until the items are still. Drag plays the part of rolling resistance."""
    joints = [data.joint(f"item{i}") for i in indices]
    for round_number in range(80):
        mujoco.mj_step(model, data, round(0.04 / model.opt.timestep))
        if round_number > 4 and all(abs(joint.qvel).max() < 0.03 for joint in joints):
            break
        for joint in joints:
            joint.qvel *= 0.7
    data.qvel = 0
    mujoco.mj_forward(model, data)


def any_turn(rng: np.random.Generator) -> Rotation:
    """As built, on another side, or tumbling; with any heading."""
    luck = rng.random()
    if luck < 0.35:
        return Rotation.random(rng=rng)
    side = Rotation.create_group("O")[int(rng.integers(24))] if luck < 0.6 else Rotation.identity()
    return any_heading(rng) * side


def any_heading(rng: np.random.Generator) -> Rotation:
    return Rotation.from_rotvec([0, 0, rng.uniform(0, 2 * np.pi)])
