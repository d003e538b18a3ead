import type { ClassTable, GameData } from '@sage-c/core/internal';
import type { EngineOptions } from './engine.js';
import type { NewBinding } from './services.js';

/** A set of bindings that is switched on and off together, as `sage_input_context`. */
export interface InputContext {
    name: string;
    /** While on, it silences every context under it. */
    exclusive?: boolean;
    /** At the start. */
    on?: boolean;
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
