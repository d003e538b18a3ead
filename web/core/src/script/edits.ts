// What the Vite plugin and a page say to each other about hot reload.
import type { EventDeclaration } from './layout.js';

/** The key in `globalThis` of a list to which each of a game's modules adds its file and its address, once it has run. */
export const LOADED_MODULES = 'sage.modules';

/** The edits that the server is holding back until a page has tried them. */
export interface HeldEdits {
    /** Vite's timestamp for the edited modules. The page sends it back to have them applied. */
    readonly version: number;
    /** Why they do not build, or "". */
    readonly problem: string;
    /** The edited files, and all that import them. */
    readonly stale: readonly string[];
    /** False if one of them starts the game, and so cannot be imported for a trial. */
    readonly canBeTried: boolean;
    /** Only if they have changed. */
    readonly events?: Readonly<Record<string, EventDeclaration>>;
}
