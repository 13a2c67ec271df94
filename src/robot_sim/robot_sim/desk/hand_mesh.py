"""A rigged right hand from a glTF file, with OpenXR's bone names, as a MuJoCo skin that pinches."""

import base64
import json
from pathlib import Path
from typing import Any

import mujoco
import numpy as np
from PIL import Image
from scipy.optimize import least_squares
from scipy.spatial.transform import Rotation

from robot_core.errors import InputError
from robot_core.poses import Array, invert, make_pose, rotation_with_z

WIDE_OPEN_M = 0.1
_FINGERS = ("Index", "Middle", "Ring", "Little")
_PALM = ("Wrist", *(f"{finger}_Proximal" for finger in _FINGERS))
_TIPS = ("Thumb_Tip", "Index_Tip")
_PINCHING = ("Thumb_Metacarpal", "Thumb_Proximal", "Thumb_Distal")
_CURL = {"Index_Proximal": 0.65, "Index_Intermediate": 0.35, "Index_Distal": 0.1}
_CURL |= {"Middle_Proximal": 0.25, "Ring_Proximal": 0.15}
_SAMPLES = {5121: "u1", 5123: "<u2", 5125: "<u4", 5126: "<f4"}
_WIDTHS = {"SCALAR": 1, "VEC2": 2, "VEC3": 3, "VEC4": 4, "MAT4": 16}
_TEXTURE_PX = 256


class HandMesh:
    """In the hand's frame the pinch is the origin, x runs to the fingers and z out of its back."""

    def __init__(self, path: Path) -> None:
        """`path` is a .gltf with its buffer inside and PNG skins beside it, or their folder."""
        file = next(iter(sorted(path.glob("*.gltf"))), path) if path.is_dir() else path
        self._skins = sorted(file.parent.glob("*.png"))
        try:
            self._read(json.loads(file.read_bytes()))
            self._closed = self._solve_pinch()
        except (OSError, ValueError, LookupError) as error:
            why = f"{path} is not a rigged hand in an embedded .gltf file: {error!r}"
            raise InputError(why) from None
        if not self._skins:
            raise InputError(f"{file.parent} has no PNG skin for the hand")
        shares = np.linspace(1, -0.3, 40)
        self._poses = np.array([self._in_hand_frame(share) for share in shares])
        self._openings = np.array([self.measure(pose[:, :3, 3])[2] for pose in self._poses])

    def add_to(self, spec: mujoco.MjSpec, rng: np.random.Generator) -> None:
        """One free-floating body for each bone, none of which collides."""
        for name in self._names:
            spec.worldbody.add_body(name=name, mocap=True)
        spec.body("Wrist").add_geom(
            type=mujoco.mjtGeom.mjGEOM_CAPSULE,
            fromto=[0, -0.025, 0, 0, -0.25, 0],
            size=[0.032, 0, 0],
            rgba=[*rng.uniform(0.1, 0.5, 3), 1],
            contype=0,
            conaffinity=0,
        )
        with Image.open(self._skins[rng.integers(len(self._skins))]) as picture:
            pixels = picture.convert("RGB").resize((_TEXTURE_PX,) * 2).tobytes()
        texture = spec.add_texture(name="skin", width=_TEXTURE_PX, height=_TEXTURE_PX, nchannel=3)
        texture.type, texture.data = mujoco.mjtTexture.mjTEXTURE_2D, pixels
        texture.colorspace = mujoco.mjtColorSpace.mjCOLORSPACE_LINEAR  # Or it is far too dark.
        spec.add_material(name="skin").textures[mujoco.mjtTextureRole.mjTEXROLE_RGB] = "skin"
        skin = spec.add_skin(name="hand", material="skin")
        skin.vert, skin.face, skin.texcoord = (a.ravel() for a in self._surface)
        used = np.flatnonzero(self._weights.any(axis=0))
        skin.bodyname = [self._names[bone] for bone in used]
        skin.bindpos = self._bind[used, :3, 3].ravel()
        skin.bindquat = _quaternions(self._bind[used]).ravel()
        skin.vertid = [np.flatnonzero(self._weights[:, bone]).tolist() for bone in used]
        skin.vertweight = [column[column > 0].tolist() for column in self._weights.T[used]]

    def place(self, data: mujoco.MjData, base_from_hand: Array, opening_m: float) -> None:
        bones = base_from_hand @ self._poses[abs(self._openings - opening_m).argmin()]
        data.mocap_pos, data.mocap_quat = bones[:, :3, 3], _quaternions(bones)

    def measure(self, bone_positions: Array) -> tuple[Array, Array, float]:
        """The true palm, pinch and opening, to judge a tracker by."""
        palm, tips = bone_positions[self._palm], bone_positions[self._tips]
        return palm.mean(axis=0), tips.mean(axis=0), float(np.linalg.norm(tips[0] - tips[1]))

    def _read(self, gltf: dict[str, Any]) -> None:
        blob = base64.b64decode(gltf["buffers"][0]["uri"].partition("base64,")[2])

        def accessor(index: int) -> Array:
            entry = gltf["accessors"][index]
            start = gltf["bufferViews"][entry["bufferView"]].get("byteOffset", 0)
            start, width = start + entry.get("byteOffset", 0), _WIDTHS[entry["type"]]
            sample = _SAMPLES[entry["componentType"]]
            return np.frombuffer(blob, sample, entry["count"] * width, start).reshape(-1, width)

        primitive, joints = gltf["meshes"][0]["primitives"][0], gltf["skins"][0]["joints"]
        columns = {name: accessor(index) for name, index in primitive["attributes"].items()}
        faces = accessor(primitive["indices"]).astype(int)
        self._surface = columns["POSITION"], faces, columns["TEXCOORD_0"]
        self._weights = np.zeros((len(columns["POSITION"]), len(joints)))
        rows = np.arange(len(self._weights))[:, None]
        np.add.at(self._weights, (rows, columns["JOINTS_0"]), columns["WEIGHTS_0"])
        unbind = accessor(gltf["skins"][0]["inverseBindMatrices"]).reshape(-1, 4, 4)
        self._bind = np.linalg.inv(unbind.transpose(0, 2, 1).astype(float))
        nodes = [gltf["nodes"][joint] for joint in joints]
        self._names = [node["name"].removesuffix("_R") for node in nodes]
        self._parents = {
            joints.index(child): bone
            for bone, node in enumerate(nodes)
            for child in node.get("children", [])
        }
        self._palm, self._tips = ([self._names.index(n) for n in part] for part in (_PALM, _TIPS))

    def _bend(self, turns: Array) -> Array:
        """Each bone's pose, once each is turned by a rotation vector in its own frame."""
        local, poses = make_pose(Rotation.from_rotvec(turns).as_matrix()), self._bind.copy()
        for bone, parent in sorted(self._parents.items()):  # glTF lists a parent first.
            poses[bone] = (
                poses[parent] @ invert(self._bind[parent]) @ self._bind[bone] @ local[bone]
            )
        return poses

    def _solve_pinch(self) -> Array:
        """Curl the index finger, and turn the thumb as little as brings it to that fingertip."""
        turns = np.zeros((len(self._names), 3))
        for name, angle in _CURL.items():
            turns[self._names.index(name), 2] = angle
        thumb = [self._names.index(name) for name in _PINCHING]

        def residuals(flat: Array) -> Array:
            turns[thumb] = flat.reshape(-1, 3)
            return np.append(np.diff(self._bend(turns)[self._tips, :3, 3], axis=0), 0.02 * flat)

        residuals(least_squares(residuals, np.zeros(3 * len(thumb))).x)
        return turns

    def _in_hand_frame(self, share_closed: float) -> Array:
        poses = self._bend(share_closed * self._closed)
        wrist, index, middle, _, little = poses[self._palm, :3, 3]
        back = np.cross(little - wrist, index - wrist)
        axes = rotation_with_z(back, np.cross(back, middle - wrist))
        return np.asarray(invert(make_pose(axes, poses[self._tips, :3, 3].mean(axis=0))) @ poses)


def _quaternions(poses: Array) -> Array:
    return np.asarray(Rotation.from_matrix(poses[:, :3, :3]).as_quat(scalar_first=True))
