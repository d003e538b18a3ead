"""A mesh builder with the few shapes that everything in Vault is made of."""

import math
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import combinations, pairwise, product

from mathutils import Euler, Matrix, Vector

from .palette import Color, Finish, Paint

Point = tuple[float, float, float]
ORIGIN: Point = (0, 0, 0)


@dataclass(frozen=True)
class Vertex:
    position: Vector
    normal: Vector
    color: Color
    bone: str


class Shape:
    def __init__(self, name: str) -> None:
        self.name = name
        self.vertices: list[Vertex] = []
        self.faces: list[tuple[list[int], Finish]] = []
        self.bone = ""  # what the next vertices follow, in a skinned mesh
        self._frame = Matrix.Identity(4)

    @contextmanager
    def at(self, position: Point, turn: Point = ORIGIN, scale: Point = (1, 1, 1)) -> Iterator[None]:
        """Moves what is added inside the block. `turn` is in degrees about X, Y and Z."""
        outer = self._frame
        rotation = Euler([math.radians(angle) for angle in turn], "ZXY")
        self._frame = outer @ Matrix.LocRotScale(position, rotation, scale)
        yield
        self._frame = outer

    def _vertex(self, position: Sequence[float], normal: Sequence[float], paint: Paint) -> int:
        facing = self._frame.to_3x3().inverted().transposed() @ Vector(normal)
        placed = self._frame @ Vector(position)
        self.vertices.append(Vertex(placed, facing.normalized(), paint.color, self.bone))
        return len(self.vertices) - 1

    def _face(self, corners: list[int], paint: Paint) -> None:
        """Adds a face, wound to agree with its vertices' normals."""
        a, b, c = (self.vertices[index] for index in corners[:3])
        winding = (b.position - a.position).cross(c.position - a.position)
        outward = winding.dot(a.normal + b.normal + c.normal) > 0
        self.faces.append((corners if outward else corners[::-1], paint.finish))

    def box(self, center: Point, size: Point, paint: Paint, bevel: float = 0.05) -> None:
        """A bevelled box. Each vertex keeps its side's normal, so that the bevels look round."""
        index: dict[tuple[tuple[int, ...], int], int] = {}
        corners = list(product((-1, 1), repeat=3))
        for signs, side in product(corners, range(3)):
            point = [center[i] + signs[i] * (size[i] / 2 - bevel * (i != side)) for i in range(3)]
            index[signs, side] = self._vertex(point, [signs[i] * (i == side) for i in range(3)], paint)
        for side, sign in product(range(3), (-1, 1)):
            a, b, c, d = (index[signs, side] for signs in corners if signs[side] == sign)
            self._face([a, b, d, c], paint)
        for first, second in combinations(corners, 2):
            shared = [i for i in range(3) if first[i] == second[i]]
            if len(shared) == 2:
                u, v = shared
                self._face([index[first, u], index[second, u], index[second, v], index[first, v]], paint)
        for signs in corners:
            self._face([index[signs, side] for side in range(3)], paint)

    def tile(self, center: Point, width: float, depth: float, paint: Paint, bevel: float = 0.05) -> None:
        """The top of a bevelled box, at a quarter of the triangles."""
        x, y, z = center
        top, rim = [], []
        for sx, sz in ((-1, -1), (1, -1), (1, 1), (-1, 1)):
            inner = (x + sx * (width / 2 - bevel), y, z + sz * (depth / 2 - bevel))
            outer = (x + sx * width / 2, y - bevel, z + sz * depth / 2)
            top.append(self._vertex(inner, (0, 1, 0), paint))
            rim.append(self._vertex(outer, (sx, 1, sz), paint.shade(0.45)))
        self._face(top, paint)
        for i in range(4):
            self._face([top[i - 1], top[i], rim[i], rim[i - 1]], paint)

    def lathe(
        self,
        center: Point,
        profile: Sequence[tuple[float, float]],
        paint: Paint,
        sides: int = 8,
        smooth: bool = False,
    ) -> None:
        """Spins (radius, height) points, listed from the bottom up, about the Y axis."""
        slopes = [Vector((y1 - y0, r0 - r1)).normalized() for (r0, y0), (r1, y1) in pairwise(profile)]
        shared: dict[tuple[int, int], int] = {}

        def corner(ring: int, step: int, band: int, side: int) -> int:
            key = (ring, step % sides)
            if smooth and key in shared:
                return shared[key]
            radius, height = profile[ring]
            angle = math.tau * (step + 0.5) / sides
            facing = angle if smooth else math.tau * (side + 1) / sides
            out, up = (
                slopes[max(ring - 1, 0)] + slopes[min(ring, len(slopes) - 1)] if smooth else slopes[band]
            )
            point = Vector(center) + Vector((radius * math.sin(angle), height, radius * math.cos(angle)))
            shared[key] = self._vertex(point, (out * math.sin(facing), up, out * math.cos(facing)), paint)
            return shared[key]

        for band, side in product(range(len(slopes)), range(sides)):
            below = [side, side + 1] if profile[band][0] else [side]
            above = [side + 1, side] if profile[band + 1][0] else [side]
            places = [(band, step) for step in below] + [(band + 1, step) for step in above]
            self._face([corner(ring, step, band, side) for ring, step in places], paint)

    def ball(self, center: Point, radii: Point, paint: Paint, sides: int = 12, smooth: bool = True) -> None:
        rings = sides * 2 // 3
        arc = [(math.sin(math.pi * i / rings), -math.cos(math.pi * i / rings)) for i in range(1, rings)]
        with self.at(center, scale=radii):
            self.lathe(ORIGIN, [(0, -1), *arc, (0, 1)], paint, sides, smooth)

    def ring(self, center: Point, radius: float, thickness: float, paint: Paint, sides: int = 20) -> None:
        half = thickness / 2
        section = [(radius, -half), (radius + half, 0), (radius, half), (radius - half, 0), (radius, -half)]
        self.lathe(center, section, paint, sides, smooth=True)

    def gem(self, center: Point, radius: float, height: float, paint: Paint, sides: int = 6) -> None:
        waist = [(radius * 0.8, -height * 0.2), (radius, height * 0.18)]
        self.lathe(center, [(0, -height / 2), *waist, (0, height / 2)], paint, sides)
