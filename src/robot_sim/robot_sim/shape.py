"""A rigid object: a surface to see, and convex parts to touch."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.spatial import ConvexHull

from robot_core.poses import Array


@dataclass(frozen=True)
class Shape:
    """In metres, centred on its bounding box."""

    name: str
    vertices: Array
    faces: Array
    hulls: list[Array]  # The corners of each convex part.

    @classmethod
    def from_parts(cls, name: str, parts: list[Array]) -> "Shape":
        """The union of the convex hulls of some point sets."""
        centre = (np.vstack(parts).min(axis=0) + np.vstack(parts).max(axis=0)) / 2
        vertices, faces, hulls, count = [], [], [], 0
        for part in parts:
            hull = ConvexHull(part - centre)
            corners = hull.points[hull.simplices]
            normals = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])
            inward = (normals * hull.equations[:, :3]).sum(axis=1) < 0
            faces.append(count + np.where(inward[:, None], hull.simplices[:, ::-1], hull.simplices))
            vertices.append(hull.points)
            hulls.append(hull.points[hull.vertices])
            count += len(part)
        return cls(name, np.vstack(vertices), np.vstack(faces), hulls)

    def stretched(self, factors: Array) -> "Shape":
        return replace(
            self, vertices=self.vertices * factors, hulls=[hull * factors for hull in self.hulls]
        )

    def surface(self, count: int, rng: np.random.Generator) -> tuple[Array, Array]:
        """Points spread evenly over the surface, and their outward normals."""
        import trimesh  # Slow to import, and a heap does without it.

        mesh = trimesh.Trimesh(self.vertices, self.faces, process=False)
        points, faces = trimesh.sample.sample_surface(mesh, count, seed=int(rng.integers(2**31)))
        return np.asarray(points), mesh.face_normals[faces]
