"""What stands on the desk: a drawer, a lamp with its button, a bowl, a tray and three objects."""

import mujoco
import numpy as np
from numpy.typing import ArrayLike

from robot_core.poses import Array
from robot_sim.world import yaw_quaternion

SCATTER_M = 0.04  # Each way, in x and in y.
HOMES = {
    "cabinet": (0.36, 0.30),
    "lamp": (0.60, -0.17),
    "bowl": (0.36, -0.39),
    "tray": (0.58, -0.39),
    "red": (0.58, 0.02),
    "green": (0.38, 0.02),
    "blue": (0.38, -0.16),
}
OBJECTS = ("red", "green", "blue")
OBJECT_SIZE_M, HANDLE_WIDTH_M, HANDLE_LENGTH_M = 0.04, 0.016, 0.04
DRAWER_TRAVEL_M, BUTTON_TRAVEL_M = 0.14, 0.01
# Half-sizes of the room inside each container, around the site that has its name.
INSIDE_M = {"drawer": (0.08, 0.08), "bowl": (0.055, 0.055), "tray": (0.06, 0.07)}
LAMP_COLORS = (0.25, 0.22, 0.3, 1), (1.0, 0.9, 0.1, 1)

_MAX_YAW = {"cabinet": 0.08, "tray": 0.15, "red": 0.5, "green": 0.5}
_BOX, _CYLINDER = mujoco.mjtGeom.mjGEOM_BOX, mujoco.mjtGeom.mjGEOM_CYLINDER
_SLIDE = mujoco.mjtJoint.mjJNT_SLIDE
_COLORS = {"red": (0.85, 0.1, 0.1, 1), "green": (0.1, 0.65, 0.2, 1), "blue": (0.1, 0.25, 0.9, 1)}


def spot_for(name: str, rng: np.random.Generator) -> Array:
    return np.add(HOMES[name], rng.uniform(-SCATTER_M, SCATTER_M, 2))


def furnish(spec: mujoco.MjSpec, table_top: float, rng: np.random.Generator) -> None:
    """Add everything, each piece at a random spot near its home, under random light."""
    spec.geom("table").rgba = 0.62, 0.66, 0.7, 1
    bodies = {}
    for name in HOMES:
        turn = yaw_quaternion(rng.uniform(-1, 1) * _MAX_YAW.get(name, 0))
        spot = [*spot_for(name, rng), table_top]
        bodies[name] = spec.worldbody.add_body(name=name, pos=spot, quat=turn)
    _cabinet(spec, bodies["cabinet"])
    _lamp(spec, bodies["lamp"])
    _bowl(bodies["bowl"])
    _open_box(bodies["tray"], "tray", 0.0, 0.022, (0.55, 0.25, 0.6, 1))
    for name in OBJECTS:
        _object(bodies[name], name)
    _light(spec, rng)


def _box(body: mujoco.MjsBody, centre: ArrayLike, half: ArrayLike, rgba: ArrayLike) -> None:
    body.add_geom(type=_BOX, pos=centre, size=half, rgba=rgba, density=500)


def _open_box(body: mujoco.MjsBody, name: str, low: float, high: float, rgba: ArrayLike) -> None:
    (x, y), middle, half = INSIDE_M[name], (low + high) / 2, (high - low) / 2
    _box(body, [0, 0, low + 0.002], [x, y, 0.002], rgba)
    for side in (-1, 1):
        _box(body, [side * (x + 0.003), 0, middle], [0.003, y + 0.006, half], rgba)
        _box(body, [0, side * (y + 0.003), middle], [x, 0.003, half], rgba)
    body.add_site(name=name, pos=[0, 0, low + 0.004], group=5)


def _cabinet(spec: mujoco.MjSpec, cabinet: mujoco.MjsBody) -> None:
    wood = (0.33, 0.2, 0.12, 1)
    _box(cabinet, [0, 0, 0.065], [0.09, 0.096, 0.004], wood)
    _box(cabinet, [-0.092, 0, 0.03], [0.003, 0.096, 0.031], wood)
    for side in (-1, 1):
        _box(cabinet, [0, side * 0.092, 0.03], [0.09, 0.004, 0.031], wood)
    drawer = cabinet.add_body(name="drawer", pos=[0.004, 0, 0])
    drawer.add_joint(
        name="drawer",
        type=_SLIDE,
        axis=[1, 0, 0],
        range=[0, DRAWER_TRAVEL_M],
        damping=6,
        frictionloss=2,
    )
    _open_box(drawer, "drawer", 0.003, 0.055, (0.92, 0.9, 0.82, 1))
    _box(drawer, [0.095, 0, 0.04], [0.01, 0.005, 0.005], (0.1, 0.1, 0.1, 1))
    handle = [0.12, 0, 0.045]
    _box(drawer, handle, [HANDLE_LENGTH_M / 2, HANDLE_WIDTH_M / 2, 0.018], (0.1, 0.7, 0.75, 1))
    drawer.add_site(name="handle", pos=handle, group=5)
    spec.add_exclude(bodyname1="cabinet", bodyname2="drawer")


def _lamp(spec: mujoco.MjSpec, lamp: mujoco.MjsBody) -> None:
    """A plate that lights up, around the button that switches it."""
    lamp.add_geom(name="lamp", type=_BOX, pos=[0, 0, 0.008], size=[0.045, 0.045, 0.008])
    button = lamp.add_body(name="button", pos=[0, 0, 0.026], gravcomp=1)
    button.add_joint(
        name="button",
        type=_SLIDE,
        axis=[0, 0, -1],
        range=[0, BUTTON_TRAVEL_M],
        stiffness=400,
        damping=8,
    )
    button.add_geom(type=_CYLINDER, size=[0.024, 0.012, 0], rgba=[0.95, 0.95, 0.95, 1], mass=0.05)
    button.add_site(name="button", pos=[0, 0, 0.012], group=5)
    spec.add_exclude(bodyname1="lamp", bodyname2="button")


def _bowl(bowl: mujoco.MjsBody) -> None:
    radius, orange = INSIDE_M["bowl"][0] + 0.008, (0.95, 0.5, 0.1, 1)
    bowl.add_geom(type=_CYLINDER, pos=[0, 0, 0.002], size=[radius, 0.002, 0], rgba=orange)
    for angle in np.arange(10) * np.pi / 5:
        centre = [radius * np.cos(angle), radius * np.sin(angle), 0.018]
        half = [0.003, radius * np.tan(np.pi / 10) + 0.001, 0.018]
        bowl.add_geom(type=_BOX, pos=centre, size=half, quat=yaw_quaternion(angle), rgba=orange)
    bowl.add_site(name="bowl", pos=[0, 0, 0.004], group=5)


def _object(body: mujoco.MjsBody, name: str) -> None:
    half = OBJECT_SIZE_M / 2
    body.pos[2] += half
    body.add_freejoint(name=name)
    shape = _CYLINDER if name == "blue" else _BOX
    # With priority its friction counts alone, so that it can be made to slip.
    body.add_geom(name=name, type=shape, size=[half] * 3, rgba=_COLORS[name], mass=0.05, priority=1)


def _light(spec: mujoco.MjSpec, rng: np.random.Generator) -> None:
    tint = 1 + rng.uniform(-0.08, 0.08) * np.array([1, 0, -1])
    sun, headlight = spec.lights[0], spec.visual.headlight
    sun.dir, sun.diffuse = [*rng.uniform(-0.7, 0.7, 2), -1], rng.uniform(0.25, 0.6) * tint
    sun.specular = headlight.specular = [0.05] * 3
    headlight.ambient, headlight.diffuse = rng.uniform(0.22, 0.42) * tint, 0.3 * tint
