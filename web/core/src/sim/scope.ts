import type { Host } from './host.js';

interface Scope {
    /** Whose behavior is running. */
    host: Host | undefined;
}

const KEY = Symbol.for('sage.scope');

/** One for the whole program, which may hold two copies of this package. */
export const scope = ((globalThis as { [KEY]?: Scope })[KEY] ??= { host: undefined });
