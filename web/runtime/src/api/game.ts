import type { ClassTable, GameData, Patch } from '@sage-c/core/internal';
import type { EngineOptions } from './engine.js';
import type { LevelClass, LevelConfig } from '../script/level.js';
import type { Camera } from './scene.js';
import type { NewBinding } from './services.js';

/** A set of bindings that is switched on and off together, as `sage_input_context`. */
export interface InputContext {
    name: string;
    /** While on, it silences every context under it. */
    exclusive?: boolean;
    /** At the start. */
    on?: boolean;
}

/** One entity of a save that is being migrated. A path is "behavior.field", where a class's own fields are under its name. */
export interface SavedEntity {
    /** `otherwise` is for a field that the save lacks, and gives the type to read it as. */
    get<Value extends number | boolean | string>(
        path: string,
        otherwise: Value,
    ): Value extends number ? number : Value extends boolean ? boolean : string;
    /** Adds the field if the save lacks it. */
    set(path: string, value: number | boolean | string): void;
    /** Leaves it out, with its children. */
    despawn(): void;
}

/** Edits a save before it is loaded. A null class means every entity. Throwing fails the load. */
export interface Migration {
    /** Gives a class's entities another class. */
    renameClass(from: string, to: string): void;
    /** Moves a behavior's state or a field. */
    rename(className: string | null, from: string, to: string): void;
    /** Drops one without a warning. */
    remove(className: string | null, path: string): void;
    /** Renames the level that the save is in, if it is `from`. */
    renameLevel(from: string, to: string): void;
    /** Renames a tag on every entity. */
    renameTag(from: string, to: string): void;
    /** Renames the event of running timers. */
    renameEvent(from: string, to: string): void;
    /** Visits a class's entities in order. */
    forEach(className: string | null, visit: (entity: SavedEntity) => void): void;
}

/** As `sage_save_rules`. */
export interface SaveRules {
    /** Of the game's saves; 1 by default. */
    version?: number;
    /** In rising order. Each runs on saves of every version below `to`. */
    migrations?: readonly { to: number; run(migration: Migration): void }[];
}

/** What a game in TypeScript declares beside its classes. A compiled game keeps its own value of whatever is left out. */
export interface GameOptions extends EngineOptions {
    /** Its saves are kept under this name; "game" by default. */
    name?: string;
    /** For a compiled game: TypeScript classes to add to its table. */
    classes?: ClassTable;
    /** Declares events with no build step: each type, and a value like its payload or a `field`. */
    events?: Readonly<Record<string, unknown>>;
    /** The default controls. They follow a compiled game's own. */
    bindings?: readonly NewBinding[];
    contexts?: readonly InputContext[];
    /** Gamepad N starts as player N's. Otherwise all are player 0's. */
    gamepadPerPlayer?: boolean;
    /** Levels by name. Any other name is a file's path. */
    levels?: readonly LevelConfig[];
    /** The classes that level files can name. */
    levelClasses?: Readonly<Record<string, LevelClass>>;
    /** The camera at the start, and in levels that have none of their own. */
    camera?: Patch<Camera>;
    saves?: SaveRules;
    /** Changed to when the engine starts. With none, `engine.simulation` is an empty world from the start. */
    firstLevel?: string;
    /** For `context.data`, which is a frozen copy. */
    data?: GameData;
    /** Steps a second; 60 by default. */
    stepRate?: number;
    /** In one frame; 8 by default. */
    maxSteps?: number;
    maxEntities?: number;
    drainPassLimit?: number;
    /** Of history to keep for `setRewinding`. */
    rewindSeconds?: number;
}
