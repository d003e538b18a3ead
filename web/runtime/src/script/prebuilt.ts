import engine from '../../wasm/index.js';
import type { Game } from '../api/engine.js';

/** The engine that this package carries, for a game that is only TypeScript. */
export const prebuilt = engine as Game;

/** Where Vite serves a project's public/ from, and under Node that folder itself. */
export function defaultAssets(): URL {
    if (typeof document !== 'undefined' || typeof location !== 'undefined')
        return new URL('.', globalThis.document?.baseURI ?? location.href);
    return process.getBuiltinModule('node:url').pathToFileURL('public/');
}
