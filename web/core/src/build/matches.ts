// Hosts a game's matches on the dev server's own port, with its code as it is now.
import { createServer, type IncomingMessage, type Server } from 'node:http';
import { resolve } from 'node:path';
import type { Duplex } from 'node:stream';
import type { Plugin, ViteDevServer } from 'vite';
import { slashed } from './packages.js';

interface Running {
    close(): Promise<void>;
}
type Serve = (httpServer: Server) => Promise<Running>;

/** The first connection after an edit starts the server again. Until then, as after a mistake, matches play on. */
function host(vite: ViteDevServer, file: string): void {
    // It never listens, and is handed each upgrade once the server is ready.
    const inner = createServer();
    let served: Serve | undefined;
    let running: Running | undefined;
    let work = Promise.resolve();

    async function accept(...upgrade: [IncomingMessage, Duplex, Buffer]): Promise<void> {
        const serve = (await vite.ssrLoadModule(file, { fixStacktrace: true })).default as Serve;
        if (typeof serve !== 'function')
            throw new Error(
                `${file} must export by default a function that gives an httpServer to serveMatches`,
            );
        if (serve !== served) {
            await running?.close();
            running = await serve(inner);
            served = serve;
        }
        inner.emit('upgrade', ...upgrade);
    }

    vite.watcher.on('all', (_, path) => {
        if (slashed(path).startsWith(`${slashed(vite.config.publicDir)}/`)) served = undefined;
    });
    vite.httpServer?.on('close', () => void work.then(() => running?.close()));
    vite.httpServer?.on('upgrade', (request: IncomingMessage, socket: Duplex, head: Buffer) => {
        if (request.headers['sec-websocket-protocol'] !== 'sage') return;
        // Node leaves an upgraded socket with no listener, and a page may go while it waits.
        socket.on('error', () => socket.destroy());
        work = work
            .then(() => accept(request, socket, head))
            .catch((error: Error) => {
                vite.config.logger.error(`The match server cannot start: ${error.message}`);
                socket.destroy();
            });
    });
}

export function matchesPlugin(file: string): Plugin {
    return {
        name: 'sage:matches',
        configureServer: (vite) => host(vite, slashed(resolve(vite.config.root, file))),
    };
}
