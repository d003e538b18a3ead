"""What takes part in the game. `entity` names a class in src/, and `behavior.field` sets its state."""

from itertools import product

from . import scene
from .masonry import Mason
from .palette import ALARM, CRYSTAL, ENAMEL, GLINT, GOLD, INK, IRON, IVORY, RUNE, SAFFRON, SLATE, WOOD, srgb
from .shapes import ORIGIN, Point, Shape

UPRIGHT: Point = (90, 0, 0)  # stands a ring or a disc on its edge, facing +Z


def start(at: Point) -> None:
    scene.add("Start", None, at, {"spawn": "player"})


def crystal(at: Point) -> None:
    shape = Shape("Crystal")
    shape.gem(ORIGIN, 0.27, 0.95, CRYSTAL)
    for face in (1, 4, 6, 9, 13, 15, 17):
        shape.faces[face] = (shape.faces[face][0], GLINT)
    for turn in (0, 120, 240):
        with shape.at(ORIGIN, (0, turn, 14)):
            shape.gem((0.46, -0.1, 0), 0.05, 0.2, RUNE, sides=4)
    scene.place(shape, at, {"entity": "Crystal"})


def crate(foot: Point) -> None:
    shape = Shape("Crate")
    shape.box(ORIGIN, (1.0, 1.0, 1.0), WOOD.shade(0.3), 0.02)
    for turn in ((0, 0, 0), (0, 90, 0), (0, 180, 0), (0, 270, 0), (90, 0, 0), (270, 0, 0)):
        with shape.at(ORIGIN, turn), shape.at((0, 0, 0.55), UPRIGHT):
            for plank, shade in ((-1, 1.0), (0, 0.8), (1, 1.1)):
                shape.tile((plank * 0.31, 0, 0), 0.31, 0.94, WOOD.shade(shade), 0.02)
            shape.ring((0, 0.01, 0), 0.24, 0.07, RUNE, sides=4)
    for a, b in product((-0.52, 0.52), repeat=2):
        shape.box((a, 0, b), (0.16, 1.2, 0.16), IRON, 0.03)
        shape.box((0, a, b), (0.9, 0.15, 0.15), GOLD, 0.03)
        shape.box((a, b, 0), (0.15, 0.15, 0.9), GOLD, 0.03)
    at = (foot[0], foot[1] + 0.6, foot[2])
    scene.place(shape, at, {"entity": "Crate", "collider": "box", "mass": 20, "friction": 0.4})


def plate(mason: Mason, at: Point, cable: list[tuple[float, float]]) -> None:
    """`cable` is the (x, z) corners of an inlay that shows what the plate works."""
    shape = Shape("Plate")
    shape.tile((0, 0.03, 0), 1.9, 1.9, INK, 0.03)
    shape.ring((0, 0.03, 0), 1.1, 0.09, RUNE, sides=4)
    shape.ring((0, 0.03, 0), 0.5, 0.07, RUNE, sides=4)
    scene.place(shape, at, {"entity": "Plate"})
    x, y, z = at
    mason.shape.tile((x, y + 0.015, z), 2.3, 2.3, GOLD, 0.015)
    for to_x, to_z in cable:
        middle = ((x + to_x) / 2, y + 0.008, (z + to_z) / 2)
        mason.shape.tile(middle, abs(to_x - x) + 0.09, abs(to_z - z) + 0.09, RUNE, 0.008)
        x, z = to_x, to_z


def door(foot: Point) -> None:
    shape = Shape("Door")
    shape.box(ORIGIN, (4, 5, 0.4), SLATE.shade(0.45))
    for side in (-1, 1):
        shape.box((side * 1.7, 0, 0), (0.16, 4.9, 0.5), GOLD, 0.03)
    shape.box((0, -1.85, 0), (0.09, 1.3, 0.46), RUNE, 0.02)
    with shape.at((0, 0, 0.2), UPRIGHT):
        shape.ring(ORIGIN, 1.42, 0.2, GOLD, sides=24)
        shape.ring(ORIGIN, 1.18, 0.1, RUNE, sides=24)
        for spoke in range(8):
            with shape.at(ORIGIN, (0, spoke * 45, 0)):
                shape.box((0, 0, 0.86), (0.1, 0.1, 0.3), GOLD, 0.02)
    with shape.at((0, 0, 0.2), scale=(1, 1, 0.25)):
        shape.gem(ORIGIN, 0.36, 1.1, RUNE, sides=4)
    at = (foot[0], foot[1] + 2.5, foot[2])
    scene.place(shape, at, {"entity": "Door", "collider": "box", "kinematic": True})


def drone(at: Point, route: Point) -> None:
    """It patrols from `at` to `at + route` and back."""
    shape = Shape("Drone")
    shape.ball(ORIGIN, (0.46, 0.42, 0.46), ENAMEL)
    shape.ring(ORIGIN, 0.46, 0.14, IRON, sides=14)
    shape.lathe((0, -0.4, 0), [(0, -0.32), (0.14, 0)], ALARM, sides=6)
    shape.lathe((0, 0.38, 0), [(0.08, 0), (0.02, 0.1), (0.015, 0.4)], IRON, sides=5)
    shape.gem((0, 0.8, 0), 0.05, 0.12, ALARM, sides=4)
    with shape.at((0, 0, 0.36), UPRIGHT):
        shape.lathe(ORIGIN, [(0.3, -0.05), (0.27, 0.17), (0, 0.14)], IRON, sides=12)
        shape.ball((0, 0.15, 0), (0.17, 0.08, 0.17), ALARM, sides=9)
    for side in (-1, 1):
        with shape.at((side * 0.78, 0.08, 0), (0, 0, side * 14)):
            shape.ring(ORIGIN, 0.27, 0.17, IRON, sides=12)
            shape.ring((0, -0.07, 0), 0.2, 0.07, ALARM, sides=12)
    scene.place(shape, at, {"entity": "Drone", "patrol.route": route})


def portal(mason: Mason, foot: Point, next_level: str) -> None:
    """The exit. With no next level, it wins the game."""
    x, y, z = foot
    with mason.shape.at((x, y + 1.7, z), UPRIGHT):
        for stone in range(12):
            with mason.shape.at(ORIGIN, (0, stone * 30, 0)):
                paint = mason.weathered(IVORY) if stone % 3 else GOLD
                mason.shape.box((0, 0, 2), (1.12, 0.7 + stone % 2 * 0.1, 0.5), paint)
    shape = Shape("Exit")
    with shape.at(ORIGIN, UPRIGHT):
        for radius, sides in ((1.66, 24), (1.4, 6), (0.95, 3)):
            shape.ring(ORIGIN, radius, 0.1, RUNE, sides)
    shape.gem(ORIGIN, 0.18, 0.6, RUNE, sides=4)
    scene.place(shape, (x, y + 1.7, z), {"entity": "Exit", "way_out.next_level": next_level})
    scene.lamp((x, y + 1.9, z + 1.2), srgb(0x30F0E0), 140, 7)


def lift(top: Point, rise: float) -> None:
    shape = Shape("Lift")
    shape.box((0, -0.02, 0), (2.9, 0.36, 2.9), GOLD, 0.08)
    shape.tile((0, 0.19, 0), 2.6, 2.6, SLATE, 0.03)
    shape.ring((0, 0.17, 0), 0.9, 0.08, RUNE)
    at = (top[0], top[1] - 0.2, top[2])
    scene.place(shape, at, {"entity": "Lift", "collider": "box", "kinematic": True, "lift.rise": rise})


def bridge(hinge: Point, length: int) -> None:
    """A drawbridge, standing upright on its hinge. It comes down toward -Z."""
    shape = Shape("Bridge")
    for plank in range(length * 2):
        center = (0, (plank + 0.5 - length) / 2, 0)
        shape.box(center, (2.5, 0.48, 0.2), WOOD.shade((1.0, 0.75, 0.9)[plank % 3]), 0.04)
    for side in (-1, 1):
        shape.box((side * 1.3, 0, 0), (0.24, length, 0.24), IRON, 0.04)
        shape.box((side * 1.3, 0, 0.1), (0.07, length - 0.4, 0.06), RUNE, 0.02)
        shape.box((0, side * (length / 2 - 0.12), 0), (2.4, 0.24, 0.23), SAFFRON, 0.04)
    at = (hinge[0], hinge[1] + length / 2, hinge[2])
    scene.place(shape, at, {"entity": "Bridge", "collider": "box", "mass": 150, "bridge.length": length})
