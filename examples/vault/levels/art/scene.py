"""Turns shapes into Blender objects, with the custom properties that the engine reads."""

import math
from collections.abc import Mapping, Sequence
from pathlib import Path

import bpy
from mathutils import Vector

from .palette import Color, Finish
from .shapes import ORIGIN, Point, Shape

Properties = Mapping[str, str | float | bool | Point]


def to_blender(point: Sequence[float]) -> Vector:
    """Blender's Z is up. Its exporter undoes this."""
    return Vector((point[0], -point[2], point[1]))


def clear() -> None:
    bpy.ops.wm.read_factory_settings(use_empty=True)


def material(finish: Finish) -> bpy.types.Material:
    if finish.name not in bpy.data.materials:
        made = bpy.data.materials.new(finish.name)
        made.use_nodes = True
        made.use_backface_culling = True
        inputs = made.node_tree.nodes["Principled BSDF"].inputs
        colors = made.node_tree.nodes.new("ShaderNodeVertexColor")
        made.node_tree.links.new(colors.outputs["Color"], inputs["Base Color"])
        inputs["Roughness"].default_value = finish.roughness
        inputs["Metallic"].default_value = finish.metallic
        inputs["Emission"].default_value = (*finish.glow, 1)
        inputs["Emission Strength"].default_value = finish.strength
    return bpy.data.materials[finish.name]


def mesh(shape: Shape) -> bpy.types.Mesh:
    """Shapes of one name share a mesh, which the engine then draws as instances."""
    if shape.name in bpy.data.meshes:
        return bpy.data.meshes[shape.name]
    made = bpy.data.meshes.new(shape.name)
    made.from_pydata([to_blender(v.position) for v in shape.vertices], [], [face for face, _ in shape.faces])
    finishes = list(dict.fromkeys(finish for _, finish in shape.faces))
    for finish in finishes:
        made.materials.append(material(finish))
    for polygon, (_, finish) in zip(made.polygons, shape.faces, strict=True):
        polygon.material_index = finishes.index(finish)
        polygon.use_smooth = True
    # On points, since Blender 3.4 exports colors on face corners in the wrong order.
    colors = made.color_attributes.new("Color", "BYTE_COLOR", "POINT")
    for slot, vertex in zip(colors.data, shape.vertices, strict=True):
        slot.color = (*vertex.color, 1)
    made.color_attributes.active_color = colors
    made.color_attributes.render_color_index = 0
    made.use_auto_smooth = True
    made.normals_split_custom_set_from_vertices([to_blender(v.normal) for v in shape.vertices])
    return made


def add(name: str, data: bpy.types.ID | None, at: Point, properties: Properties) -> bpy.types.Object:
    made = bpy.data.objects.new(name, data)
    made.location = to_blender(at)
    for key, value in properties.items():
        made[key] = value
    bpy.context.scene.collection.objects.link(made)
    return made


def place(shape: Shape, at: Point = ORIGIN, properties: Properties | None = None) -> bpy.types.Object:
    return add(shape.name, mesh(shape), at, properties or {})


def volume(name: str, center: Point, size: Point, properties: Properties) -> bpy.types.Object:
    """An empty, whose bounds are -1 to 1 before scaling."""
    made = add(name, None, center, properties)
    made.empty_display_type = "CUBE"
    made.scale = (size[0] / 2, size[2] / 2, size[1] / 2)
    return made


def solid(name: str, center: Point, size: Point) -> None:
    """Collision is plain boxes, so that nothing snags on the bevels."""
    volume(name, center, size, {"collider": "box"})


def lamp(at: Point, color: Color, watts: float, reach: float) -> None:
    light = bpy.data.lights.new("Lamp", "POINT")
    light.color, light.energy = color, watts
    light.use_custom_distance, light.cutoff_distance = True, reach
    add("Lamp", light, at, {})


def sun(color: Color, strength: float, elevation: float, bearing: float) -> None:
    """Angles are degrees. At a bearing of zero it shines from behind the player, and at 90 from the right."""
    light = bpy.data.lights.new("Sun", "SUN")
    light.color, light.energy = color, strength
    add("Sun", light, (0, 20, 0), {}).rotation_euler = (
        math.radians(90 - elevation),
        0,
        math.radians(bearing),
    )


def export(path: Path) -> None:
    bpy.ops.export_scene.gltf(
        filepath=str(path), export_extras=True, export_lights=True, export_texcoords=False
    )
