import type Jolt from 'jolt-physics/wasm';
import type { Context } from './context.js';
import { HIT, QUERY, QueryKind } from './records.js';
import type { World } from './world.js';

/** Metres that the broad phase is given to spare, so that its history cannot decide a graze. */
const ROOM = 0.01;

/** Runs queries for all the worlds of one Jolt instance, and lasts as long as that does. */
export class Finder {
    private readonly ray: Jolt.RRayCast;
    private readonly raySettings: Jolt.RayCastSettings;
    private readonly castSettings: Jolt.ShapeCastSettings;
    private readonly overlapSettings: Jolt.CollideShapeSettings;
    private readonly layerFilter: Jolt.ObjectLayerFilterJS;
    private readonly sweep: Jolt.AABoxCast;
    private readonly nearCollector: Jolt.CastShapeBodyCollectorJS;
    private readonly near: number[] = [];

    // Of the call under way.
    private query = 0;
    private mask = 0;
    private hits = 0;
    private capacity = 0;
    private total = 0;

    constructor(private readonly context: Context) {
        const { jolt } = context;
        const backFaces = jolt.EBackFaceMode_CollideWithBackFaces;
        this.ray = new jolt.RRayCast();
        this.raySettings = new jolt.RayCastSettings();
        this.raySettings.mBackFaceModeTriangles = backFaces;
        this.castSettings = new jolt.ShapeCastSettings();
        this.castSettings.mBackFaceModeTriangles = this.castSettings.mBackFaceModeConvex = backFaces;
        this.overlapSettings = new jolt.CollideShapeSettings();
        this.overlapSettings.mBackFaceMode = backFaces;
        // Jolt's own filter would also ask the body's mask.
        this.layerFilter = new jolt.ObjectLayerFilterJS();
        this.layerFilter.ShouldCollide = (layer) => (layer & this.mask) !== 0;
        this.sweep = new jolt.AABoxCast();
        this.nearCollector = new jolt.CastShapeBodyCollectorJS();
        this.nearCollector.Reset = () => undefined;
        // A result starts with its body's id.
        this.nearCollector.AddHit = (result) => void this.near.push(jolt.HEAPU32[result >>> 2]!);
    }

    find(world: World, at: number, count: number, hits: number, capacity: number): number {
        const { game, position } = this.context;
        this.hits = hits;
        this.capacity = capacity;
        this.total = 0;
        for (this.query = 0; this.query < count; this.query++, at += QUERY.size) {
            const kind = game.word(at + QUERY.kind);
            this.mask = game.word(at + QUERY.mask);
            game.vector(at + QUERY.position, position);
            if (kind === QueryKind.ray) this.castRay(world, at);
            else if (kind === QueryKind.shapeCast) this.castShape(world, at);
            else this.overlap(world, at);
        }
        return this.total;
    }

    /** Visits the bodies near the way that the box in `sweep` takes. */
    private visitNear(world: World, at: number, visit: (body: Jolt.TransformedShape) => void): void {
        const { jolt, game, second, everyTree } = this.context;
        const { sweep, near } = this;
        const room = game.float(at + QUERY.margin) + ROOM;
        second.Set(room, room, room);
        sweep.mBox.ExpandBy(second);
        sweep.mDirection = game.vector(at + QUERY.travel, second);
        const trees = game.word(at + QUERY.movingOnly) ? world.movingTree : everyTree;
        near.length = 0;
        world.system.GetBroadPhaseQuery().CastAABox(sweep, this.nearCollector, trees, this.layerFilter);
        for (const id of near) {
            const body = world.body(id).body.GetTransformedShape();
            visit(body);
            // The shared temporary would keep the shape alive.
            body.mShape = jolt.wrapPointer(0, jolt.Shape);
        }
    }

    private castRay(world: World, at: number): void {
        const { jolt, game, position, vector, everyShape } = this.context;
        const { ray, raySettings, sweep } = this;
        ray.mOrigin = position;
        ray.mDirection = game.vector(at + QUERY.travel, vector);
        const collector = new jolt.CastRayAllHitCollisionCollector();
        sweep.mBox.mMin = sweep.mBox.mMax = game.vector(at + QUERY.position, vector);
        this.visitNear(world, at, (body) => body.CastRay(ray, raySettings, collector, everyShape));
        const hits = collector.mHits;
        for (let i = 0, count = hits.size(); i < count; i++) {
            const { mBodyID: id, mSubShapeID2: subShape, mFraction: fraction } = hits.at(i);
            const hit = this.startHit(id, subShape, fraction);
            if (hit === undefined) continue;
            const point = ray.GetPointOnRay(fraction);
            const { body } = world.body(id.GetIndexAndSequenceNumber());
            game.setVector(hit + HIT.point, point);
            game.setVector(hit + HIT.normal, body.GetWorldSpaceSurfaceNormal(subShape, point));
        }
        jolt.destroy(collector);
    }

    private castShape(world: World, at: number): void {
        const { jolt, game, position, vector, ones, everyShape } = this.context;
        const shape = world.shapes.get(game.word(at + QUERY.shape))!;
        const travel = game.vector(at + QUERY.travel, vector);
        const cast = new jolt.RShapeCast(shape, ones, this.startFrom(shape, at), travel);
        const collector = new jolt.CastShapeAllHitCollisionCollector();
        this.visitNear(world, at, (body) =>
            body.CastShape(cast, this.castSettings, position, collector, everyShape),
        );
        const hits = collector.mHits;
        for (let i = 0, count = hits.size(); i < count; i++) {
            const hit = hits.at(i);
            this.writeTouch(at, hit, hit.mFraction);
        }
        jolt.destroy(collector);
        jolt.destroy(cast);
    }

    private overlap(world: World, at: number): void {
        const { jolt, game, position, ones, everyShape } = this.context;
        const { overlapSettings: settings } = this;
        const shape = world.shapes.get(game.word(at + QUERY.shape))!;
        const start = this.startFrom(shape, at);
        settings.mMaxSeparationDistance = game.float(at + QUERY.margin);
        const collector = new jolt.CollideShapeAllHitCollisionCollector();
        this.visitNear(world, at, (body) =>
            body.CollideShape(shape, ones, start, settings, position, collector, everyShape),
        );
        const hits = collector.mHits;
        for (let i = 0, count = hits.size(); i < count; i++) this.writeTouch(at, hits.at(i), 0);
        jolt.destroy(collector);
    }

    /** The shape's transform at the start of the query. Leaves its bounds there in `sweep`. */
    private startFrom(shape: Jolt.Shape, at: number): Jolt.RMat44 {
        const { jolt, game, position, rotation, ones } = this.context;
        game.quaternion(at + QUERY.rotation, rotation);
        const start = jolt.RMat44.prototype
            .sRotationTranslation(rotation, position)
            .PreTranslated(shape.GetCenterOfMass());
        this.sweep.mBox = shape.GetWorldSpaceBounds(start.ToMat44(), ones);
        return start;
    }

    /** Counts a hit, and returns its record if there is room for one. */
    private startHit(body: Jolt.BodyID, subShape: Jolt.SubShapeID, fraction: number): number | undefined {
        const { game } = this.context;
        const index = this.total++;
        if (index >= this.capacity) return undefined;
        const hit = this.hits + index * HIT.size;
        game.setWord(hit + HIT.query, this.query);
        game.setWord(hit + HIT.body, body.GetIndexAndSequenceNumber());
        game.setWord(hit + HIT.subShape, subShape.GetValue());
        game.setFloat(hit + HIT.fraction, fraction);
        return hit;
    }

    private writeTouch(at: number, result: Jolt.CollideShapeResult, fraction: number): void {
        const { game } = this.context;
        const hit = this.startHit(result.mBodyID2, result.mSubShapeID2, fraction);
        if (hit === undefined) return;
        game.setVector(hit + HIT.point, result.mContactPointOn2);
        game.setVector(hit + HIT.normal, result.mPenetrationAxis);
        // A sum of two floats, taken as a double and rounded, is exactly the float sum.
        for (let i = 0; i < 3; i++) {
            game.setFloat(
                hit + HIT.point + i,
                game.float(at + QUERY.position + i) + game.float(hit + HIT.point + i),
            );
            game.setFloat(hit + HIT.normal + i, -game.float(hit + HIT.normal + i));
        }
    }
}
