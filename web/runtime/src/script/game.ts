// Adds what a game declares in TypeScript to an instance's app. A compiled game that declares nothing never loads this.
import { checkKeys, frozenCopy, hashOfData, NativeSchema, Program, SageError } from '@sage-c/core/internal';
import type { Native, Pointer, Records } from '@sage-c/core/internal';
import type { GameEngine } from '../api/engine.js';
import type { GameOptions } from '../api/game.js';
import type { Core } from '../engine/core.js';
import { EngineSimulation } from '../engine/simulation.js';
import { LevelTable, type Loader } from './level-classes.js';
import { migrationsOf } from './migrations.js';
import { ENGINE_OPTIONS, GAME_OPTIONS } from './options.js';
import { SceneHandle } from './scene.js';

/** The items of one of the app's lists, which ends with one whose first member is NULL. */
function readList<
    Name extends 'sage_binding' | 'sage_input_context' | 'sage_level_config' | 'sage_save_migration',
>(native: Native, record: Name, at: Pointer): Records[Name][] {
    const items: Records[Name][] = [];
    for (; at && native.memory.word(at); at += native.sizeOf(record)) items.push(native.read(record, at));
    return items;
}

export class ScriptGame {
    readonly program: Program;
    readonly #native: Native;
    readonly #data: unknown;
    readonly #hasFirstLevel: boolean;
    readonly #camera: GameOptions['camera'];
    /** What level classes work with. */
    #loader!: Loader;

    /** `classes` is the table of a game that is only TypeScript. */
    constructor(native: Native, classes: unknown, options: GameOptions) {
        checkKeys(options, [...ENGINE_OPTIONS, ...GAME_OPTIONS], "the engine's options");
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
        this.#camera = options.camera;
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
                ...this.#levels(app, options),
                ...(!app.data && this.#describeData()),
                saves: this.#saves(app.saves, options),
            }),
        );
        native.c.sage_schema_destroy(this.#createSchema());
    }

    /** Call it once the engine is made, and before it runs any behavior. */
    connect(core: Core): void {
        this.program.complete(core.schema);
        this.program.fallback = core;
        core.data = this.#data;
        // A match server's engine only loads levels, and has no more than this.
        const simulation = new EngineSimulation(core);
        const engine: Loader['engine'] = {
            bus: simulation.bus,
            simulation: simulation as never,
            createScene: () => SceneHandle.create(core),
            rebuildSimulation: (scene, meshSource) => SceneHandle.rebuild(core, scene, meshSource),
        };
        this.#loader = { core, engine };
    }

    /** `isWhole` is false if this only adds to a compiled game. */
    start(core: Core, engine: GameEngine, isWhole: boolean): void {
        this.#loader = { core, engine: engine as never };
        if (this.#camera) engine.setCamera(this.#camera);
        if (!isWhole || this.#hasFirstLevel) return;
        // A game with no level can spawn at once.
        const scene = SceneHandle.create(core);
        try {
            engine.rebuildSimulation(scene);
        } finally {
            scene.release();
        }
    }

    #levels(own: Records['sage_app'], options: GameOptions): Partial<Records['sage_app']> {
        const native = this.#native;
        const table = new LevelTable(native, () => this.#loader, options.levelClasses);
        const configs = (options.levels ?? []).map((config) => table.config(config));
        return {
            levels: native.makeList('sage_level_config', [
                ...readList(native, 'sage_level_config', own.levels),
                ...configs,
            ]),
            levelClasses: native.memory.temporaryPointers([
                ...native.memory.pointers(own.levelClasses),
                ...table.classes,
            ]),
        };
    }

    /** Its hash stands for it in C, so that a server or a recording with other data is refused by name. */
    #describeData(): Partial<Records['sage_app']> {
        const native = this.#native;
        if (this.#data === undefined) return {};
        const data = native.memory.temporary(8);
        const hash = hashOfData(native, this.#data);
        native.memory.view.setBigUint64(data, hash, true);
        const fields = native.makeList('sage_field', [
            { name: 'data', type: native.address('sage_type_of_uint64_t'), size: 8 },
        ]);
        return {
            data,
            dataType: native.make('sage_type', { name: 'options', kind: 'struct', size: 8, fields }),
        };
    }

    #saves(own: Records['sage_save_rules'], { saves }: GameOptions): Records['sage_save_rules'] {
        const native = this.#native;
        if (!saves) return own;
        const all = [
            ...readList(native, 'sage_save_migration', own.migrations),
            ...migrationsOf(native, saves),
        ];
        return {
            ...own,
            version: saves.version ?? own.version,
            migrations: native.makeList('sage_save_migration', all),
        };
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
