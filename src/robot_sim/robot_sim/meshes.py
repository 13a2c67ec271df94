"""Users' mesh files as shapes."""

import hashlib
from pathlib import Path

import numpy as np
import trimesh

from robot_core.errors import InputError
from robot_core.poses import Array
from robot_core.storage import cache_folder, read_arrays, write_arrays
from robot_sim.shape import Shape

MESH_SUFFIXES = (".glb", ".obj", ".ply", ".stl", ".off")
MAX_FILE_BYTES = 200_000_000
MIN_SIZE_M, MAX_SIZE_M = 0.005, 0.6
_MAX_TRIANGLES = 3000  # Software rendering pays for each one.
_KIND, _VERSION = "pickplay shape", 1


def mesh_files(folder: Path) -> list[Path]:
    """The meshes in a folder and below it."""
    if not folder.is_dir():
        raise InputError(f"{folder} is not a folder of meshes")
    files = sorted(
        path
        for path in folder.rglob("*")
        if path.suffix.lower() in MESH_SUFFIXES and not path.name.startswith(".")
    )
    if not files:
        raise InputError(f"{folder} holds no mesh; expected {', '.join(MESH_SUFFIXES)} files")
    return files


def load_shape(path: Path, scale: float = 1.0) -> Shape:
    """Read a mesh that `scale` brings to metres. Its convex parts take seconds, and are cached."""
    if path.stat().st_size > MAX_FILE_BYTES:
        raise InputError(f"{path} is over the limit of {MAX_FILE_BYTES // 10**6} MB")
    digest = hashlib.sha256(path.read_bytes()).hexdigest()[:24]
    cached = cache_folder("shapes") / f"{digest}-{scale:g}.v{_VERSION}.safetensors"
    if not cached.exists():
        write_arrays(cached, _KIND, _VERSION, _prepare(path, scale), {})
    arrays = read_arrays(cached, _KIND, _VERSION)[0]
    hulls = [arrays[name] for name in sorted(arrays) if name.startswith("hull")]
    return Shape(path.stem, arrays["vertices"], arrays["faces"], hulls)


def read_mesh(path: Path) -> trimesh.Trimesh:
    try:
        loaded = trimesh.load_mesh(path, skip_materials=True)
    except Exception as error:  # Each of trimesh's parsers fails in its own way.
        raise InputError(f"{path} cannot be read as a mesh: {error}") from None
    if not len(loaded.faces):
        raise InputError(f"{path} holds no triangles")
    return trimesh.Trimesh(loaded.vertices, loaded.faces)


def _prepare(path: Path, scale: float) -> dict[str, Array]:
    mesh = read_mesh(path).apply_scale(scale)
    if not MIN_SIZE_M < mesh.extents.max() < MAX_SIZE_M:
        raise InputError(
            f"{path} is {mesh.extents.max():.3g} units long; meshes must be in metres, "
            f"and {MIN_SIZE_M} to {MAX_SIZE_M} m long"
        )
    mesh.apply_translation(-mesh.bounds.mean(axis=0))
    parts = trimesh.decomposition.convex_decomposition(
        mesh, maxConvexHulls=24, resolution=100_000, maxNumVerticesPerCH=28
    )
    solids = [part for part in parts if trimesh.Trimesh(**part).volume > 1e-8]
    if not solids:
        raise InputError(f"{path} encloses no volume")
    vertices, faces = simplify(mesh, _MAX_TRIANGLES)
    hulls = {f"hull{k:02d}": np.asarray(part["vertices"]) for k, part in enumerate(solids)}
    return {"vertices": vertices, "faces": faces, **hulls}


def simplify(mesh: trimesh.Trimesh, triangles: int) -> tuple[Array, Array]:
    """Vertices and faces of a mesh with at most about so many triangles."""
    import open3d as o3d  # Takes a second to import, and cached shapes do without it.

    vertices = o3d.utility.Vector3dVector(np.array(mesh.vertices))
    light = o3d.geometry.TriangleMesh(vertices, o3d.utility.Vector3iVector(np.array(mesh.faces)))
    light = light.simplify_quadric_decimation(triangles).remove_unreferenced_vertices()
    return np.array(light.vertices), np.array(light.triangles)
