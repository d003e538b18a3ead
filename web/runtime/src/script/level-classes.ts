// A game's levels and level classes, as the lists of its app.
import {
    checkKeys,
    deterministically,
    SageError,
    type Native,
    type Pointer,
    type Records,
} from '@sage-c/core/internal';
import type { Core } from '../engine/core.js';
import { GameLevel, Level, type LevelClass, type LevelConfig, type LevelSetting } from './level.js';
import { CONTENTS, levelText, SceneHandle } from './scene.js';

/** The engine that loads the levels. */
export interface Loader {
    readonly core: Core;
    readonly engine: LevelSetting['engine'];
}

interface Loaded {
    readonly core: Core;
    readonly scene: SceneHandle;
    level?: Level;
    loading: boolean;
    failure?: { cause: unknown };
}

export class LevelTable {
    readonly #native: Native;
    readonly #loader: () => Loader;
    readonly #configs = new Map<string, LevelConfig>();
    readonly #names = new Map<LevelClass, string>();
    readonly #loaded = new Map<Pointer, Loaded>();
    readonly classes: Pointer[] = [];

    /** Call these while the memory keeps what is made. */
    constructor(native: Native, loader: () => Loader, named: Readonly<Record<string, LevelClass>> = {}) {
        this.#native = native;
        this.#loader = loader;
        for (const [name, type] of Object.entries(named)) this.#addClass(type, name);
    }

    config(config: LevelConfig): Partial<Records['sage_level_config']> {
        checkKeys(config, ['name', 'path', 'class', 'data', ...CONTENTS], "a level's config");
        const { name, path, class: type } = config;
        if (typeof name !== 'string') throw new SageError('invalid', "a level's config needs a name");
        const contents = Object.entries(config).filter(([key]) => (CONTENTS as string[]).includes(key));
        const className =
            type && (this.#names.get(type) ?? this.#addClass(type, `class ${this.classes.length}`));
        this.#configs.set(name, config);
        // As its scene, a model's spawn points and objects can be named by the rest.
        const isScene = contents.length > 0 && !config.scene && /\.gl(b|tf)$/i.test(path ?? '');
        if (isScene) contents.push(['scene', path]);
        const text = contents.length || !path ? levelText(Object.fromEntries(contents)) : undefined;
        return { name, path: isScene ? undefined : path, className, text };
    }

    #addClass(type: LevelClass, name: string): string {
        if (typeof type !== 'function' || !(type.prototype instanceof Level))
            throw new SageError('invalid', "a level's class must extend Level or GameLevel");
        if (typeof type.prototype.activate !== 'function' || type.prototype.activate.constructor !== Function)
            throw new SageError(
                'invalid',
                `${type.name} needs an \`activate\` that is not async: wait in \`load\``,
            );
        const native = this.#native;
        const load = (at: Pointer, _state: Pointer, progress: Pointer, error: Pointer): number =>
            this.#load(type, at, progress, error);
        const activate = (at: Pointer, _state: Pointer, error: Pointer): number => this.#activate(at, error);
        const deactivate = (at: Pointer): void => this.#tell(at, 'deactivate');
        const unload = (at: Pointer): void => {
            this.#tell(at, 'unload');
            this.#loaded.get(at)?.scene.release();
            this.#loaded.delete(at);
        };
        // The stock way builds a large world over several frames.
        const isStock = type.prototype.activate === GameLevel.prototype.activate;
        this.classes.push(
            native.make('sage_level_class', {
                name,
                load: native.functionPointer(load, true),
                activate: isStock ? 0 : native.functionPointer(activate, true),
                deactivate: native.functionPointer(deactivate, false, 2),
                unload: native.functionPointer(unload, false, 2),
            }),
        );
        this.#names.set(type, name);
        return name;
    }

    #begin(type: LevelClass, at: Pointer): Loaded {
        const native = this.#native;
        const { c } = native;
        const { core, engine } = this.#loader();
        const { name, path } = native.read('sage_level_config', c.sage_level_get_config(at));
        const config = this.#configs.get(name!) ?? { name: name!, ...(path && { path }) };
        const scene = new SceneHandle(
            core,
            c.sage_scene_retain(c.sage_level_scene(at)),
            c.sage_mesh_source_retain(c.sage_level_meshes(at)),
        );
        const loaded: Loaded = { core, scene, loading: false };
        this.#loaded.set(at, loaded);
        this.#attempt(loaded, () => {
            const answer = (loaded.level = new type({ engine, config, scene })).load?.();
            if (!answer && !scene.pending) return;
            loaded.loading = true;
            Promise.all([answer, scene.pending])
                .then(() => scene.pending)
                .catch((cause: unknown) => (loaded.failure = { cause }))
                .finally(() => (loaded.loading = false));
        });
        return loaded;
    }

    #load(type: LevelClass, at: Pointer, progress: Pointer, error: Pointer): number {
        const loaded = this.#loaded.get(at) ?? this.#begin(type, at);
        // Even if `load` caught the failure of an `add`, the scene is spoilt.
        if (!loaded.failure) this.#attempt(loaded, () => void loaded.scene.pointers);
        if (loaded.loading) this.#native.memory.view.setFloat32(progress, 0, true);
        return this.#status(loaded, error);
    }

    #activate(at: Pointer, error: Pointer): number {
        const loaded = this.#loaded.get(at)!;
        this.#attempt(loaded, () => {
            deterministically(loaded.core, () => loaded.level!.activate());
            if (!loaded.core.sim)
                throw new SageError('invalid', 'its `activate` did not call engine.rebuildSimulation');
        });
        return this.#status(loaded, error);
    }

    #tell(at: Pointer, hook: 'deactivate' | 'unload'): void {
        const loaded = this.#loaded.get(at);
        loaded?.core.callbacks.guard(() => loaded.level?.[hook]?.());
    }

    #attempt(loaded: Loaded, run: () => void): void {
        loaded.core.callbacks.guard(() => {
            try {
                run();
            } catch (cause) {
                loaded.failure = { cause };
            }
        });
    }

    /** Hands a failure to C, once. */
    #status(loaded: Loaded, error: Pointer): number {
        const { failure } = loaded;
        if (!failure) return 0;
        loaded.failure = undefined;
        loaded.core.remember(failure.cause);
        return this.#native.scope(() => this.#native.fail(error, failure.cause));
    }
}
