"""The hero: a skinned figure 1.5 m tall that faces +Z, with the clips idle, run and jump."""

import math
from collections.abc import Callable

import bpy
from mathutils import Euler

from . import scene
from .palette import CORAL, GOLD, INK, IRON, IVORY, RUNE, SAFFRON, WOOD
from .shapes import ORIGIN, Point, Shape

SIDES = (("L", 1), ("R", -1))
FRAME_RATE = 30

# Each bone's parent and pivot. All point up, so that a bone's axes are the game's.
BONES: dict[str, tuple[str, Point]] = {
    "hips": ("", (0, 0.55, 0)),
    "chest": ("hips", (0, 0.65, 0)),
    "head": ("chest", (0, 1.0, 0)),
    "scarf": ("chest", (0.16, 1.0, -0.16)),
    "scarf.tip": ("scarf", (0.22, 0.98, -0.46)),
    **{f"arm.{name}": ("chest", (side * 0.24, 0.92, 0)) for name, side in SIDES},
    **{f"thigh.{name}": ("hips", (side * 0.11, 0.52, 0)) for name, side in SIDES},
    **{f"shin.{name}": (f"thigh.{name}", (side * 0.11, 0.29, 0)) for name, side in SIDES},
}

# How far the hips rise, and each bone's turn in degrees.
Pose = tuple[float, dict[str, Point]]


def body() -> Shape:
    shape = Shape("Hero")
    shape.bone = "hips"
    shape.lathe(ORIGIN, [(0, 0.52), (0.32, 0.46), (0.33, 0.52)], IVORY, 12, smooth=True)
    shape.bone = "chest"
    shape.lathe(ORIGIN, [(0.33, 0.5), (0.26, 0.72), (0.21, 0.92), (0.1, 1.02)], CORAL, 12, smooth=True)
    shape.ring((0, 0.99, 0), 0.18, 0.17, SAFFRON, sides=12)
    shape.box((0, 0.76, -0.29), (0.34, 0.36, 0.2), WOOD.shade(0.6), 0.05)
    shape.box((0, 0.9, -0.3), (0.37, 0.11, 0.23), IVORY, 0.04)
    shape.gem((0, 0.73, -0.4), 0.07, 0.2, RUNE, sides=4)

    shape.bone = "head"
    shape.ball((0, 1.25, 0), (0.29, 0.27, 0.29), CORAL, sides=14)
    with shape.at((0, 1.36, -0.1), (-52, 0, 0)):
        shape.lathe(ORIGIN, [(0.2, 0), (0.1, 0.2), (0, 0.38)], CORAL, 10, smooth=True)
        shape.ball((0, 0.39, 0), (0.05, 0.05, 0.05), GOLD, sides=6)
    shape.ball((0, 1.23, 0.17), (0.2, 0.18, 0.14), INK)
    with shape.at((0, 1.23, 0.22), (90, 0, 0), (1, 1, 0.9)):
        shape.ring(ORIGIN, 0.2, 0.07, IVORY, sides=14)
    for _, side in SIDES:
        shape.ball((side * 0.075, 1.24, 0.295), (0.03, 0.05, 0.02), RUNE, sides=6)

    for bone, center, width in (
        ("scarf", (0.19, 0.99, -0.31), 0.13),
        ("scarf.tip", (0.24, 0.98, -0.6), 0.17),
    ):
        shape.bone = bone
        with shape.at(center, (0, -10, 0)):
            shape.box(ORIGIN, (width, 0.035, 0.34), SAFFRON, 0.015)

    for name, side in SIDES:
        shape.bone = f"arm.{name}"
        with shape.at((side * 0.24, 0.92, 0), (0, 0, side * 22)):
            shape.ball((0, -0.13, 0), (0.08, 0.19, 0.08), CORAL.shade(0.8), sides=8)
            shape.ball((0, -0.33, 0), (0.075, 0.075, 0.075), IVORY, sides=8)
        shape.bone = f"thigh.{name}"
        shape.ball((side * 0.11, 0.4, 0), (0.08, 0.17, 0.08), IRON, sides=8)
        shape.bone = f"shin.{name}"
        shape.ball((side * 0.11, 0.2, 0), (0.072, 0.14, 0.072), IRON, sides=8)
        shape.box((side * 0.11, 0.07, 0.04), (0.16, 0.14, 0.27), WOOD.shade(0.6), 0.045)
    return shape


def idle(phase: float) -> Pose:
    breath = math.sin(math.tau * phase)
    return 0.012 * breath, {
        "chest": (1.5 * breath, 0, 0),
        "head": (0, 9 * math.cos(math.tau * phase), 0),
        "scarf": (-48 + 6 * breath, -25, 0),
        "scarf.tip": (-20 + 12 * math.cos(math.tau * phase), 0, 0),
        **{f"arm.{name}": (0, 0, side * 3 * breath) for name, side in SIDES},
    }


def run(phase: float) -> Pose:
    angle = math.tau * phase
    turns: dict[str, Point] = {
        "chest": (13, 9 * math.sin(angle), 0),
        "head": (-8, -7 * math.sin(angle), 0),
        "scarf": (-8 + 12 * math.sin(2 * angle), -15, 0),
        "scarf.tip": (24 * math.sin(2 * angle - 1.5), 0, 0),
    }
    for name, side in SIDES:
        swing = side * math.sin(angle)
        turns[f"thigh.{name}"] = (-52 * swing - 8, 0, 0)
        turns[f"shin.{name}"] = (40 + 38 * side * math.cos(angle + 0.6), 0, 0)
        turns[f"arm.{name}"] = (58 * swing, 0, side * 10)
    return 0.03 - 0.04 * math.cos(2 * angle), turns


def jump(phase: float) -> Pose:
    spread = math.sin(phase * math.pi / 2)
    return 0, {
        "chest": (10 - 8 * spread, 0, 0),
        "scarf": (-40 + 65 * spread, -15, 0),
        "scarf.tip": (-20 + 45 * spread, 0, 0),
        "thigh.L": (-62 * spread, 0, 0),
        "shin.L": (75 * spread, 0, 0),
        "thigh.R": (22 * spread, 0, 0),
        "shin.R": (45 * spread, 0, 0),
        **{f"arm.{name}": (side * 20, 0, side * (25 + 55 * spread)) for name, side in SIDES},
    }


def skeleton() -> bpy.types.Object:
    rig = scene.add("Rig", bpy.data.armatures.new("Rig"), ORIGIN, {})
    bpy.context.view_layer.objects.active = rig
    bpy.ops.object.mode_set(mode="EDIT")
    for name, (parent, (x, y, z)) in BONES.items():
        bone = rig.data.edit_bones.new(name)
        bone.head, bone.tail = scene.to_blender((x, y, z)), scene.to_blender((x, y + 0.1, z))
        bone.parent = rig.data.edit_bones.get(parent)
    bpy.ops.object.mode_set(mode="OBJECT")
    return rig


def clip(rig: bpy.types.Object, pose: Callable[[float], Pose], frames: int) -> None:
    animation = rig.animation_data_create()
    animation.action = bpy.data.actions.new(pose.__name__)
    for frame in range(frames + 1):
        rise, turns = pose(frame / frames)
        rig.pose.bones["hips"].location = (0, rise, 0)
        rig.pose.bones["hips"].keyframe_insert("location", frame=frame)
        for bone in rig.pose.bones:
            angles = [math.radians(angle) for angle in turns.get(bone.name, ORIGIN)]
            bone.rotation_quaternion = Euler(angles).to_quaternion()
            bone.keyframe_insert("rotation_quaternion", frame=frame)
    track = animation.nla_tracks.new()
    track.name = pose.__name__
    track.strips.new(track.name, 0, animation.action)
    animation.action = None


def build() -> None:
    bpy.context.scene.render.fps = FRAME_RATE
    rig, shape = skeleton(), body()
    figure = scene.place(shape)
    figure.parent = rig
    figure.modifiers.new("Skin", "ARMATURE").object = rig
    for bone in BONES:
        members = [index for index, vertex in enumerate(shape.vertices) if vertex.bone == bone]
        figure.vertex_groups.new(name=bone).add(members, 1, "REPLACE")
    clip(rig, idle, 72)
    clip(rig, run, 16)
    clip(rig, jump, 10)
    for bone in rig.pose.bones:
        bone.matrix_basis.identity()
