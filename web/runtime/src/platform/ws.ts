import { SageError } from '@sage-c/core/internal';

/** The `ws` package, for a server, and for a client where Node has no WebSocket of its own. */
export function loadWs(): typeof import('ws') {
    try {
        // Not an import, which a bundler would follow into a page.
        const load = process.getBuiltinModule('node:module').createRequire(import.meta.url);
        return load('ws') as typeof import('ws');
    } catch (cause) {
        throw new SageError('unsupported', 'WebSockets need the package ws here: npm install ws', { cause });
    }
}
