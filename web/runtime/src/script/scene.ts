import { checkKeys, Handle, SageError, strict, type Pointer } from '@sage-c/core/internal';
import type { LevelContents, MeshSource, Scene } from '../api/scene.js';
import type { Core } from '../engine/core.js';

// prettier-ignore
export const CONTENTS = [
    'scene', 'meshSource', 'entities', 'spawns', 'camera', 'physics', 'lights', 'environment', 'sounds', 'postProcessing',
] satisfies (keyof LevelContents)[];

/** JSON, which the level reader takes as YAML. It refuses a number that is not finite, by name. */
export function levelText(contents: LevelContents): string {
    const exact = (_: string, value: unknown): unknown =>
        typeof value === 'bigint' || (typeof value === 'number' && !Number.isFinite(value))
            ? String(value)
            : value;
    const escape = (letter: string): string => `\\u${letter.charCodeAt(0).toString(16).padStart(4, '0')}`;
    // YAML takes these for line breaks or refuses them, where JSON does not.
    return JSON.stringify(contents, exact).replace(/[\u007f-\u009f\u2028\u2029\ufffe\uffff]/g, escape);
}

const finalizer = new FinalizationRegistry<() => void>((release) => release());

class Meshes extends Handle implements MeshSource {
    constructor(readonly owner: SceneHandle) {
        super();
    }

    has(name: string): boolean {
        const { native } = this.owner.core;
        const { meshes } = this.owner.pointers;
        return (
            native.scope(() =>
                native.c.sage_mesh_source_find(meshes, native.text(name), native.memory.temporary(4)),
            ) !== 0
        );
    }
}

export class SceneHandle extends Handle implements Scene {
    readonly meshSource = new Meshes(this);
    /** Calls of `add` that wait for files, in order. */
    pending: Promise<void> | undefined;
    readonly #held: { scene: Pointer; meshes: Pointer };
    #failure: SageError | undefined;
    readonly release: () => void;

    /** Takes over a reference to each. */
    constructor(
        readonly core: Core,
        scene: Pointer,
        meshes: Pointer,
    ) {
        super();
        this.#held = { scene, meshes };
        this.release = SceneHandle.#releaser(new WeakRef(core.native), this.#held);
        finalizer.register(this, this.release);
        if (!scene || !meshes) throw new SageError('memory', 'out of memory for a scene');
    }

    // Apart from the constructor, so that the function does not keep the handle alive.
    static #releaser(weak: WeakRef<Core['native']>, held: { scene: Pointer; meshes: Pointer }): () => void {
        return () => {
            const native = weak.deref();
            if (!native || native.closed || native.crash) return;
            native.c.sage_scene_release(held.scene);
            native.c.sage_mesh_source_release(held.meshes);
            held.scene = held.meshes = 0;
        };
    }

    static create(core: Core): SceneHandle {
        const { c } = core.native;
        return new SceneHandle(core, c.sage_scene_create(0, 0), c.sage_mesh_source_create(0, 0));
    }

    /** Makes the engine's simulation anew. */
    static rebuild(
        core: Core,
        scene: unknown,
        source: unknown = (scene as Partial<Scene> | undefined)?.meshSource,
    ): void {
        if (
            !(scene instanceof SceneHandle && source instanceof Meshes) ||
            scene.core.native !== core.native ||
            source.owner.core.native !== core.native
        )
            throw new SageError(
                'invalid',
                "rebuildSimulation takes a level's scene or one from createScene, and a scene's mesh source",
            );
        const pointers = [scene.pointers.scene, source.owner.pointers.meshes] as const;
        if (scene.pending ?? source.owner.pending)
            throw new SageError('refused', 'the scene is still waiting for files: await its `add` first');
        core.check(() => core.native.c.sage_engine_rebuild_simulation(core.engine, ...pointers));
    }

    get pointers(): { scene: Pointer; meshes: Pointer } {
        if (!this.#held.scene) throw this.#whyGone();
        return this.#held;
    }

    get spawnPoints(): Scene['spawnPoints'] {
        const { native } = this.core;
        return native.scope(() => {
            const count = native.memory.temporary(4);
            const list = native.c.sage_scene_spawn_points(this.pointers.scene, count);
            return Array.from({ length: native.memory.word(count) }, (_, i) => {
                const { name, transform } = native.read(
                    'sage_spawn_point',
                    list + i * native.sizeOf('sage_spawn_point'),
                );
                return { name: name ?? '', position: transform.position, rotation: transform.rotation };
            });
        });
    }

    add(contents: LevelContents): Promise<void> {
        checkKeys(contents, CONTENTS, "a scene's contents");
        const text = levelText(contents);
        const waiting = this.pending?.then(() => this.#read(text)) ?? this.#read(text);
        if (!waiting) return Promise.resolve();
        const pending = (this.pending = waiting.then(() => {
            if (this.pending === pending) this.pending = undefined;
        }));
        return pending;
    }

    #whyGone(): SageError {
        const why = this.#failure
            ? `adding to it failed: ${this.#failure.message}`
            : 'its level has been unloaded';
        return new SageError('refused', `the scene cannot be used, since ${why}`);
    }

    /** Gives a promise only if it has to wait. */
    #read(text: string): Promise<void> | undefined {
        const { native, engine, bus } = this.core;
        const { c, memory } = native;
        const assets = c.sage_engine_assets(engine);
        const desc = { ...this.pointers, text, assets, schema: c.sage_bus_schema(bus) };
        const file = native.scope(() => c.sg_level_file_create(native.make('sg_level_file_desc', desc), 0));
        if (!file) throw new SageError('memory', 'out of memory for a scene');
        const close = (): void => void (native.closed || c.sg_level_file_destroy(file));
        // True once it is whole, and false if it waits for a file.
        const advance = (): boolean =>
            native.scope(() => {
                const progress = memory.temporary(4);
                const error = native.make('sage_error');
                if (!this.#held.scene) throw this.#whyGone();
                do {
                    if (!c.sg_level_file_poll(file, progress, error)) continue;
                    // Part of it has been added.
                    this.#failure = native.error(error);
                    this.release();
                    throw this.#failure;
                } while (memory.view.getFloat32(progress, true) < 1 && !c.sg_level_file_is_waiting(file));
                // Its colliders may be the game's first need of Jolt.
                const whole = memory.view.getFloat32(progress, true) === 1;
                return whole && !c.sg_physics_is_awaited(desc.schema, desc.scene);
            });
        const finish = async (): Promise<void> => {
            try {
                do {
                    await new Promise((resolve) => setTimeout(resolve));
                    if (!this.core.busy) native.c.sg_assets_update(assets);
                } while (!advance());
            } finally {
                close();
            }
        };
        let waits = false;
        try {
            waits = !advance();
        } finally {
            if (!waits) close();
        }
        return waits ? finish() : undefined;
    }
}
strict(Meshes);
