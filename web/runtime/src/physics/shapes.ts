import type Jolt from 'jolt-physics/wasm';
import type { Context } from './context.js';
import { PART, PartKind } from './records.js';
import type { World } from './world.js';

/** The most bytes of Jolt's heap in use while a shape is built. */
const COST = { part: 2048, point: 128, index: 96 } as const;

/** Where a shape's records are in the game's memory. */
export interface Blueprint {
    readonly parts: number;
    readonly partCount: number;
    readonly points: number;
    readonly indices: number;
}

function hullSettings({ jolt, game, vector }: Context, part: number, points: number): Jolt.ShapeSettings {
    const hull = new jolt.ConvexHullShapeSettings();
    hull.mMaxConvexRadius = game.float(part + PART.convexRadius);
    const list = hull.mPoints;
    const count = game.word(part + PART.pointCount);
    list.reserve(count);
    for (let i = 0; i < count; i++) list.push_back(game.vector(points + 3 * i, vector));
    return hull;
}

function meshSettings(
    { jolt, game }: Context,
    part: number,
    points: number,
    indices: number,
): Jolt.ShapeSettings {
    const mesh = new jolt.MeshShapeSettings();
    const vertices = mesh.mTriangleVertices;
    const pointCount = game.word(part + PART.pointCount);
    const vertex = new jolt.Float3(0, 0, 0);
    vertices.reserve(pointCount);
    for (let at = points; at < points + 3 * pointCount; at += 3) {
        vertex.x = game.float(at);
        vertex.y = game.float(at + 1);
        vertex.z = game.float(at + 2);
        vertices.push_back(vertex);
    }
    jolt.destroy(vertex);

    const triangles = mesh.mIndexedTriangles;
    const indexCount = game.word(part + PART.indexCount);
    const triangle = new jolt.IndexedTriangle(0, 0, 0, 0);
    triangles.reserve(indexCount / 3);
    for (let at = indices; at < indices + indexCount; at += 3) {
        for (let corner = 0; corner < 3; corner++) triangle.set_mIdx(corner, game.word(at + corner));
        triangles.push_back(triangle);
    }
    jolt.destroy(triangle);
    mesh.Sanitize();
    return mesh;
}

function partSettings(context: Context, blueprint: Blueprint, part: number): Jolt.ShapeSettings {
    const { jolt, game } = context;
    const radius = game.float(part + PART.half);
    const halfHeight = game.float(part + PART.half + 1);
    const convexRadius = game.float(part + PART.convexRadius);
    const points = blueprint.points + 3 * game.word(part + PART.firstPoint);
    switch (game.word(part + PART.kind)) {
        case PartKind.box:
            return new jolt.BoxShapeSettings(game.vector(part + PART.half, context.vector), convexRadius);
        case PartKind.sphere:
            return new jolt.SphereShapeSettings(radius);
        case PartKind.capsule:
            return new jolt.CapsuleShapeSettings(halfHeight, radius);
        case PartKind.cylinder:
            return new jolt.CylinderShapeSettings(halfHeight, radius, convexRadius);
        case PartKind.hull:
            return hullSettings(context, part, points);
        default:
            return meshSettings(context, part, points, blueprint.indices + game.word(part + PART.firstIndex));
    }
}

function singleSettings(context: Context, blueprint: Blueprint): Jolt.ShapeSettings {
    const { jolt, game } = context;
    const settings = partSettings(context, blueprint, blueprint.parts);
    const position = game.vector(blueprint.parts + PART.position, context.vector);
    const rotation = game.quaternion(blueprint.parts + PART.rotation, context.rotation);
    if (position.Equals(jolt.Vec3.prototype.sZero()) && rotation.Equals(context.identity)) return settings;
    return new jolt.RotatedTranslatedShapeSettings(position, rotation, settings);
}

function compoundSettings(context: Context, blueprint: Blueprint): Jolt.ShapeSettings {
    const { jolt, game } = context;
    const compound = new jolt.StaticCompoundShapeSettings();
    for (let i = 0, part = blueprint.parts; i < blueprint.partCount; i++, part += PART.size) {
        const settings = partSettings(context, blueprint, part);
        const position = game.vector(part + PART.position, context.vector);
        const rotation = game.quaternion(part + PART.rotation, context.rotation);
        compound.AddShapeShapeSettings(position, rotation, settings, 0);
    }
    return compound;
}

function costOf({ game }: Context, { parts, partCount }: Blueprint): number {
    let bytes = 0;
    for (let part = parts; part < parts + partCount * PART.size; part += PART.size) {
        bytes += COST.part + game.word(part + PART.pointCount) * COST.point;
        bytes += game.word(part + PART.indexCount) * COST.index;
    }
    return bytes;
}

/** In the order of sg_shape_result. */
export const ShapeResult = { made: 0, refused: 1, noRoom: 2 } as const;

export function makeShape(world: World, index: number, blueprint: Blueprint, center: number): number {
    const { context } = world;
    if (!context.heap.grant(costOf(context, blueprint))) return ShapeResult.noRoom;
    const settings = (blueprint.partCount === 1 ? singleSettings : compoundSettings)(context, blueprint);
    const result = settings.Create();
    const shape = result.IsValid() ? result.Get() : undefined;
    shape?.AddRef();
    // The result is a shared temporary, which would keep the shape alive.
    result.Clear();
    context.jolt.destroy(settings);
    if (!shape) return ShapeResult.refused;
    world.shapes.set(index, shape);
    context.game.setVector(center, shape.GetCenterOfMass());
    return ShapeResult.made;
}

export function freeShape(world: World, index: number): void {
    world.shapes.get(index)!.Release();
    world.shapes.delete(index);
}
