"""The fixed architecture. Each piece adds its stones to one mesh, and its own colliders to the scene."""

import math
import random
from itertools import product

from . import scene
from .palette import BLOSSOM, CLAY, CORAL, FLAME, GOLD, IRON, IVORY, LEAF, PAVING, ROCK, SAND, SLATE, Paint
from .shapes import ORIGIN, Point, Shape


class Mason:
    def __init__(self, seed: int) -> None:
        self.shape = Shape("Architecture")
        self.random = random.Random(seed)

    def weathered(self, paint: Paint) -> Paint:
        return paint.shade(self.random.uniform(0.78, 1.1))

    def crag(self, top: Point, width: float, depth: float, drop: float) -> None:
        """Rock that hangs below something."""
        profile = [(0, -1.0), (0.22, -0.7), (0.3, -0.42), (0.5, -0.16), (0.5, 0), (0, 0)]
        with self.shape.at(top, scale=(width, drop, depth)):
            self.shape.lathe(ORIGIN, profile, self.weathered(ROCK), sides=self.random.choice((5, 6, 7)))

    def island(self, center: Point, width: int, depth: int) -> None:
        """A paved floor in the sky, with a dark aisle down its middle."""
        x, y, z = center
        scene.solid("Floor", (x, y - 0.6, z), (width, 1.2, depth))
        for column, row in product(range(width), range(depth)):
            across, along = column + 0.5 - width / 2, row + 0.5 - depth / 2
            border = column in (0, width - 1) or row in (0, depth - 1)
            paint = SLATE if abs(across) < 1 or border else CLAY if abs(across) < 2 and row % 2 else PAVING
            self.shape.tile((x + across, y, z + along), 1, 1, self.weathered(paint), bevel=0.04)
        self.shape.box((x, y - 0.3, z), (width + 0.3, 0.5, depth + 0.3), IVORY, 0.1)
        self.shape.box((x, y - 0.9, z), (width - 0.2, 0.8, depth - 0.2), CLAY, 0.1)
        self.crag((x, y - 1.2, z), width, depth, max(width, depth) * 0.7)
        for sx, sz in product((-1, 1), repeat=2):
            corner = (x + sx * width * 0.3, y - 1.2, z + sz * depth * 0.3)
            self.crag(corner, width * 0.42, depth * 0.42, self.random.uniform(3, 6))

    def wall(self, start: Point, end: Point, height: float, thickness: float = 0.7) -> None:
        """Courses of staggered blocks under a coping. It runs along X or along Z."""
        (x0, y, z0), (x1, _, z1) = start, end
        length, along_x = abs(x1 - x0) + abs(z1 - z0), z0 == z1
        middle = ((x0 + x1) / 2, y, (z0 + z1) / 2)
        size = (length, height, thickness) if along_x else (thickness, height, length)
        scene.solid("Wall", (middle[0], y + height / 2, middle[2]), size)
        courses, blocks = max(1, round(height / 0.85)), max(1, round(length / 1.8))
        rise, run = (height - 0.2) / courses, length / blocks
        with self.shape.at(middle, (0, 0 if along_x else 90, 0)):
            for course in range(courses):
                stagger = course % 2 / 2
                for block in range(blocks + course % 2):
                    left, right = max(0, block - stagger) * run, min(blocks, block + 1 - stagger) * run
                    center = ((left + right - length) / 2, (course + 0.5) * rise, 0)
                    paint = self.weathered(CLAY if course == 0 and courses > 1 else SAND)
                    self.shape.box(center, (right - left, rise, thickness), paint, 0.06)
            self.shape.box((0, height - 0.1, 0), (length + 0.1, 0.2, thickness + 0.2), IVORY)

    def column(self, foot: Point, height: float) -> None:
        x, y, z = foot
        scene.solid("Column", (x, y + height / 2, z), (1, height, 1))
        with self.shape.at(foot):
            self.shape.box((0, 0.3, 0), (1.2, 0.6, 1.2), self.weathered(CLAY), 0.08)
            shaft = [(0.56, 0.6), (0.45, 0.8), (0.38, height - 0.6), (0.55, height - 0.3)]
            self.shape.lathe(ORIGIN, shaft, self.weathered(IVORY), sides=10)
            self.shape.ring((0, height - 0.7, 0), 0.4, 0.14, GOLD, sides=10)
            self.shape.box((0, height - 0.15, 0), (1.15, 0.3, 1.15), self.weathered(SAND))

    def arch(self, foot: Point, span: float, height: float, turn: float = 0, depth: float = 0.9) -> None:
        """A half ring of stones that springs from `height` above its foot."""
        count, radius = 9, span / 2
        with self.shape.at((foot[0], foot[1] + height, foot[2]), (0, turn, 0)):
            for stone in range(count):
                key = stone == count // 2
                jut = 0.2 if key else stone * 0.01  # no two faces share a plane, which would flicker
                size = (math.pi * (radius + 0.25) / count, 1 if key else 0.7, depth + jut)
                with self.shape.at(ORIGIN, (0, 0, (stone + 0.5) * 180 / count - 90)):
                    paint = GOLD if key else self.weathered(CLAY if stone % 2 else IVORY)
                    self.shape.box((0, radius, 0), size, paint)

    def pedestal(self, foot: Point, height: float, width: float = 2.2) -> None:
        x, y, z = foot
        scene.solid("Pedestal", (x, y + height / 2, z), (width, height, width))
        courses = round(height / 0.75)
        rise = (height - 0.2) / courses
        for course in range(courses):
            size = (width - 0.16, rise, width - 0.16)
            self.shape.box((x, y + (course + 0.5) * rise, z), size, self.weathered(SAND), 0.07)
        self.shape.box((x, y + height - 0.11, z), (width, 0.2, width), IVORY)
        self.shape.tile((x, y + height + 0.01, z), width - 0.6, width - 0.6, SLATE, 0.02)

    def brazier(self, foot: Point, lit: bool = True) -> None:
        """Only a `lit` one costs a light. The others just glow."""
        x, y, z = foot
        scene.solid("Brazier", (x, y + 0.7, z), (0.6, 1.4, 0.6))
        with self.shape.at(foot):
            self.shape.lathe(ORIGIN, [(0.36, 0), (0.3, 0.2), (0.14, 0.35), (0.12, 1.0)], IRON)
            self.shape.lathe(ORIGIN, [(0.12, 1.0), (0.4, 1.2), (0.46, 1.4), (0, 1.3)], GOLD)
            self.shape.lathe(ORIGIN, [(0.15, 1.3), (0.27, 1.55), (0.14, 1.85), (0, 2.15)], FLAME, sides=5)
        if lit:
            scene.lamp((x, y + 2.3, z), FLAME.finish.glow, 170, 8)

    def banner(self, top: Point, length: float) -> None:
        with self.shape.at(top):
            self.shape.box(ORIGIN, (1.4, 0.12, 0.16), GOLD, 0.03)
            self.shape.box((0, -length / 2, 0), (1.1, length, 0.06), CORAL, 0.02)
            with self.shape.at((0, -length, 0), (0, 0, 45)):
                self.shape.box(ORIGIN, (0.78, 0.78, 0.05), CORAL, 0.02)
            with self.shape.at((0, -length * 0.6, 0.03), (0, 0, 45)):
                self.shape.box(ORIGIN, (0.42, 0.42, 0.05), GOLD, 0.02)

    def foliage(self, center: Point, size: float, paint: Paint, clumps: int) -> None:
        with self.shape.at(center, scale=(size, size, size)):
            for clump in range(clumps):
                radius = self.random.uniform(0.55, 0.75) if clump else 0.9
                reach, lift = (0.75, self.random.uniform(-0.3, 0.1)) if clump else (0, 0.25)
                with self.shape.at(ORIGIN, (0, clump * 360 / (clumps - 1) + self.random.uniform(0, 50), 0)):
                    radii = (radius, radius * 0.8, radius)
                    self.shape.ball((reach, lift, 0), radii, self.weathered(paint), sides=6, smooth=False)

    def bush(self, foot: Point, size: float = 0.55) -> None:
        self.foliage((foot[0], foot[1] + size * 0.4, foot[2]), size, LEAF, 3)

    def tree(self, foot: Point, height: float) -> None:
        trunk = [(0.4, 0), (0.22, height * 0.2), (0.14, height)]
        self.shape.lathe(foot, trunk, ROCK.shade(0.6), sides=5)
        self.foliage((foot[0], foot[1] + height, foot[2]), height * 0.45, BLOSSOM, 5)

    def islet(self, top: Point, width: float) -> None:
        """Scenery that cannot be reached."""
        self.crag(top, width, width, width * 1.2)
        turf = [(width * 0.5, -0.3), (width * 0.54, 0), (width * 0.45, 0.25), (0, 0.3)]
        self.shape.lathe(top, turf, LEAF, sides=7)
        self.tree(top, width * 0.6)
