// Adds what a game declares in TypeScript to an instance's app. A compiled game that declares nothing never loads this.
import { checkKeys, frozenCopy, NativeSchema, Program, SageError } from '@sage-c/core/internal';
import type { Native, Pointer, Records } from '@sage-c/core/internal';
import type { GameOptions } from '../api/game.js';
import type { Core } from '../engine/core.js';

// prettier-ignore
const OPTIONS = [
    'wasm', 'joltWasm', 'assets', 'signal', 'onProgress', 'manual', 'pauseWhenHidden', 'quality', 'resolutionScale',
    'maxPixelRatio', 'database', 'seed', 'checkDeterminism', 'logLevel', 'onLog', 'name', 'classes', 'events', 'bindings',
    'contexts', 'gamepadPerPlayer', 'firstLevel', 'data', 'stepRate', 'maxSteps', 'maxEntities', 'drainPassLimit',
    'rewindSeconds',
] satisfies (keyof GameOptions)[];

/** The items of one of the app's lists, which ends with one whose first member is NULL. */
function readList<Name extends 'sage_binding' | 'sage_input_context'>(
    native: Native,
    record: Name,
    at: Pointer,
): Records[Name][] {
    const items: Records[Name][] = [];
    for (; at && native.memory.word(at); at += native.sizeOf(record)) items.push(native.read(record, at));
    return items;
}

export class ScriptGame {
    readonly program: Program;
    readonly #native: Native;
    readonly #data: unknown;
    readonly #hasFirstLevel: boolean;

    /** `classes` is the table of a game that is only TypeScript. */
    constructor(native: Native, classes: unknown, options: GameOptions) {
        checkKeys(options, OPTIONS, "the engine's options");
        if (classes && options.classes)
            throw new SageError(
                'invalid',
                'the option `classes` is for a compiled game: put them all in the one table',
            );
        const at = native.c.sg_web_own_app();
        const app = native.read('sage_app', at);
        const compiledName = app.game ? native.read('sage_game', app.game).name : null;
        this.#native = native;
        this.#data = frozenCopy(options.data);
        this.#hasFirstLevel = Boolean(options.firstLevel ?? app.firstLevel);
        this.program = new Program(native, {
            name: compiledName ?? options.name ?? 'game',
            classes: classes ?? options.classes ?? {},
            events: options.events,
            base: app.game,
            baseSchema: new NativeSchema(native, this.#createSchema()),
        });
        const {
            name,
            firstLevel,
            stepRate,
            maxSteps,
            maxEntities,
            drainPassLimit: passLimit,
            rewindSeconds,
        } = options;
        const settings = { name, firstLevel, stepRate, maxSteps, maxEntities, passLimit, rewindSeconds };
        native.memory.keep(() =>
            native.write('sage_app', at, {
                ...settings,
                game: this.program.game,
                controls: this.#controls(app.controls, options),
            }),
        );
        native.c.sage_schema_destroy(this.#createSchema());
    }

    /** Call it once the engine is made, and before it runs any behavior. */
    connect(core: Core): void {
        this.program.complete(core.schema);
        this.program.fallback = core;
        core.data = this.#data;
    }

    /** A game with no level can spawn at once. */
    buildEmptyWorld(core: Core): void {
        if (this.#hasFirstLevel) return;
        const { c } = this.#native;
        const scene = c.sage_scene_create(0, 0);
        const meshes = c.sage_mesh_source_create(0, 0);
        try {
            core.check(() => c.sage_engine_rebuild_simulation(core.engine, scene, meshes));
        } finally {
            c.sage_scene_release(scene);
            c.sage_mesh_source_release(meshes);
        }
    }

    #createSchema(): Pointer {
        const native = this.#native;
        return native.scope(() => {
            const error = native.make('sage_error');
            const schema = native.c.sg_web_create_schema(error);
            if (!schema) throw this.program?.explain(native.error(error)) ?? native.error(error);
            return schema;
        });
    }

    #controls(own: Records['sage_controls'], options: GameOptions): Records['sage_controls'] {
        const native = this.#native;
        const { bindings = [], contexts = [], gamepadPerPlayer = own.gamepadPerPlayer } = options;
        const added = bindings.map((binding) => ({
            ...binding,
            action: this.program.event(`action:${binding.action}`),
        }));
        return {
            bindings: native.makeList('sage_binding', [
                ...readList(native, 'sage_binding', own.bindings),
                ...added,
            ]),
            contexts: native.makeList('sage_input_context', [
                ...readList(native, 'sage_input_context', own.contexts),
                ...contexts,
            ]),
            gamepadPerPlayer,
        };
    }
}
