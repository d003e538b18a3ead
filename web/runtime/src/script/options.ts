import type { EngineOptions } from '../api/engine.js';
import type { GameOptions } from '../api/game.js';

// prettier-ignore
export const ENGINE_OPTIONS = [
    'wasm', 'joltWasm', 'assets', 'signal', 'onProgress', 'manual', 'pauseWhenHidden', 'quality', 'resolutionScale',
    'maxPixelRatio', 'database', 'seed', 'checkDeterminism', 'logLevel', 'onLog',
] as const satisfies (keyof EngineOptions)[];

/** Those that declare a part of the game. */
// prettier-ignore
export const GAME_OPTIONS = [
    'name', 'classes', 'events', 'bindings', 'contexts', 'gamepadPerPlayer', 'levels', 'levelClasses', 'camera', 'saves',
    'firstLevel', 'data', 'stepRate', 'maxSteps', 'maxEntities', 'drainPassLimit', 'rewindSeconds',
] as const satisfies Exclude<keyof GameOptions, keyof EngineOptions>[];
