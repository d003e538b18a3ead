// The physics seam's back end for WebAssembly: what engine/src/physics/browser/bridge.h imports.
import createJolt from 'jolt-physics/wasm';
import { addBodies, readBodies, removeBodies, runCommands } from './bodies.js';
import { readWalkers } from './characters.js';
import { Context } from './context.js';
import { readJoints, setJoints } from './joints.js';
import { Finder } from './queries.js';
import { freeShape, makeShape } from './shapes.js';
import { step } from './step.js';
import { World } from './world.js';
import { Wrappers } from './wrappers.js';

type Import = (...values: number[]) => number | void;

export interface Physics {
    readonly imports: Readonly<Record<string, Import>>;
    /** Of Jolt's fixed heap. */
    readonly freeBytes: number;
    /** Frees the worlds that are left. */
    dispose(): void;
}

/** From an address in the game's memory to the index of its word. */
function word(address: number): number {
    return address >>> 2;
}

function createImports(context: Context, worlds: Map<number, World>): Record<string, Import> {
    const { game } = context;
    const finder = new Finder(context);
    const wrappers = new Wrappers(context.jolt);
    let lastHandle = 0;
    let saved: Uint8Array | undefined;

    const open = (handle: number): World => {
        game.refresh();
        return worlds.get(handle)!;
    };
    const batch =
        (run: (world: World, at: number, count: number) => void): Import =>
        (handle, address, count) =>
            run(open(handle), word(address), count);

    return {
        sg_js_physics_create(desc) {
            game.refresh();
            const world = World.create(context, word(desc));
            if (!world) return 0;
            worlds.set(++lastHandle, world);
            return lastHandle;
        },
        sg_js_physics_destroy(handle) {
            worlds.get(handle)?.destroy();
            worlds.delete(handle);
            wrappers.sweep();
        },
        sg_js_physics_optimize: (handle) => open(handle).system.OptimizeBroadPhase(),
        sg_js_physics_make_shape(handle, shape, parts, partCount, points, indices, center) {
            const blueprint = { parts: word(parts), partCount, points: word(points), indices: word(indices) };
            return makeShape(open(handle), shape, blueprint, word(center));
        },
        sg_js_physics_free_shape: (handle, shape) => freeShape(open(handle), shape),
        sg_js_physics_add_bodies: batch(addBodies),
        sg_js_physics_remove_bodies: batch(removeBodies),
        sg_js_physics_run: batch(runCommands),
        sg_js_physics_read_bodies: batch(readBodies),
        sg_js_physics_read_walkers: batch(readWalkers),
        sg_js_physics_set_joints: batch(setJoints),
        sg_js_physics_read_joints: (handle, positions) => readJoints(open(handle), word(positions)),
        sg_js_physics_step(handle, dt, walkers, walkerCount, motions, contacts, report) {
            step(open(handle), dt, {
                walkers: word(walkers),
                walkerCount,
                motions: word(motions),
                contacts: word(contacts),
                report: word(report),
            });
            wrappers.countStep();
        },
        sg_js_physics_find: (handle, queries, count, hits, capacity) =>
            finder.find(open(handle), word(queries), count, word(hits), capacity),
        sg_js_physics_save(handle) {
            saved = open(handle).save();
            return saved?.length ?? 0;
        },
        sg_js_physics_copy_saved(address) {
            game.refresh();
            game.bytes.set(saved!, address >>> 0);
        },
        sg_js_physics_restore(handle, address, size) {
            const world = open(handle);
            return Number(world.restore(game.bytes.subarray(address >>> 0, (address >>> 0) + size)));
        },
    };
}

/** Starts a Jolt of its own for the game that has this memory. Without `wasm` it downloads Jolt's. */
export async function loadPhysics(memory: WebAssembly.Memory, wasm?: BufferSource): Promise<Physics> {
    const wasmBinary = ArrayBuffer.isView(wasm)
        ? new Uint8Array(wasm.buffer, wasm.byteOffset, wasm.byteLength)
        : wasm;
    // Whatever Jolt would print, it also throws.
    const context = new Context(await createJolt({ wasmBinary, printErr: () => undefined }), memory);
    const worlds = new Map<number, World>();
    return {
        imports: createImports(context, worlds),
        get freeBytes() {
            return context.heap.freeBytes;
        },
        dispose() {
            for (const world of worlds.values()) world.destroy();
            worlds.clear();
            while (context.heap.destroyRetired());
        },
    };
}
