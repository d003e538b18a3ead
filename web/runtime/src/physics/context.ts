import type Jolt from 'jolt-physics/wasm';
import { Heap } from './heap.js';
import { GameMemory, type JoltModule } from './memory.js';

/**
 * What the worlds of one Jolt instance share, which lasts as long as the instance. Arguments go through the
 * values here, so that a call allocates none. Jolt's getters return a shared temporary: copy it out at once.
 */
export class Context {
    readonly game: GameMemory;
    readonly heap: Heap;

    readonly position: Jolt.RVec3;
    readonly vector: Jolt.Vec3;
    readonly second: Jolt.Vec3;
    readonly rotation: Jolt.Quat;
    readonly ones: Jolt.Vec3;
    readonly identity: Jolt.Quat;
    readonly bodyList: Jolt.BodyIDVector;
    readonly walking: Jolt.ExtendedUpdateSettings;
    readonly everyTree: Jolt.BroadPhaseLayerFilter;
    readonly everyBody: Jolt.BodyFilter;
    readonly everyShape: Jolt.ShapeFilter;
    private readonly ids: readonly [Jolt.BodyID, Jolt.BodyID];

    constructor(
        readonly jolt: JoltModule,
        memory: WebAssembly.Memory,
    ) {
        this.game = new GameMemory(memory, jolt);
        this.heap = new Heap(jolt);
        this.position = new jolt.RVec3();
        this.vector = new jolt.Vec3();
        this.second = new jolt.Vec3();
        this.rotation = new jolt.Quat();
        this.ones = new jolt.Vec3(1, 1, 1);
        this.identity = new jolt.Quat(0, 0, 0, 1);
        this.bodyList = new jolt.BodyIDVector();
        this.walking = new jolt.ExtendedUpdateSettings();
        this.everyTree = new jolt.BroadPhaseLayerFilter();
        this.everyBody = new jolt.BodyFilter();
        this.everyShape = new jolt.ShapeFilter();
        this.ids = [new jolt.BodyID(), new jolt.BodyID()];
    }

    /** A BodyID is its number, but has no setter. */
    id(value: number, which: 0 | 1 = 0): Jolt.BodyID {
        const id = this.ids[which];
        this.jolt.HEAPU32[this.jolt.getPointer(id) >>> 2] = value;
        return id;
    }
}
