import type { GameSimulationManager } from '@sage-c/core/internal';
import type { GameEngine } from '../api/engine.js';
import type { LevelContents, MeshSource, Scene } from '../api/scene.js';

/** A level that a game declares. Its contents are read ahead of its file, if it has both. */
export interface LevelConfig extends LevelContents {
    name: string;
    /** A YAML level, a .glb or a .gltf. */
    path?: string;
    /** By default the one that its file names, or else `GameLevel`. */
    class?: LevelClass;
    /** For its class. */
    data?: unknown;
}

/** A class that extends `Level`. */
export type LevelClass = new (setting: LevelSetting) => Level;

/** What a level's constructor is given, to pass on. On a match server its engine has only these members. */
export interface LevelSetting {
    readonly engine: Pick<
        GameEngine<GameSimulationManager>,
        'bus' | 'simulation' | 'rebuildSimulation' | 'createScene'
    >;
    readonly config: LevelConfig;
    readonly scene: Scene;
}

/** The base of a game's own kind of level. One is made each time a level of its class is loaded. */
export abstract class Level {
    readonly engine: LevelSetting['engine'];
    readonly config: LevelConfig;
    /** It holds what the level's config and file have. */
    readonly scene: Scene;
    readonly meshSource: MeshSource;

    constructor({ engine, config, scene }: LevelSetting) {
        this.engine = engine;
        this.config = config;
        this.scene = scene;
        this.meshSource = scene.meshSource;
    }

    /** Adds to the scene. The current level plays on while a promise waits. */
    load?(): void | Promise<void>;
    /** Calls `engine.rebuildSimulation`, and may then spawn. The old simulation is kept until this has succeeded. */
    abstract activate(): void;
    /** Once another level, or none, is current. */
    deactivate?(): void;
    /** Also after a failed load. */
    unload?(): void;
}

/** The stock level, which builds a simulation from its scene and mesh source. */
export class GameLevel extends Level {
    activate(): void {
        this.engine.rebuildSimulation(this.scene, this.meshSource);
    }
}
