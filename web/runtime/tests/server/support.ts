import { createGameEngine, type GameEngine, type GameOptions, type JoinOptions } from '@sage-c/runtime';
import { serveMatches, type ServerOptions } from '@sage-c/runtime/server';
import type { GameSimulationManager } from '@sage-c/runtime';
import { once } from 'node:events';
import { connect, createServer, type AddressInfo, type Socket } from 'node:net';
import { expect, onTestFinished, vi } from 'vitest';
import { WebSocket, type ClientOptions } from 'ws';
import { classes, options } from './game.js';

export type Race = GameSimulationManager<typeof classes>;
export const shared = { ...options, assets: new URL('public/', import.meta.url), logLevel: 'none' } as const;
/** A loaded machine must not time a client out. */
const timeoutSeconds = 60;

export function until<T>(found: () => T): Promise<NonNullable<T>> {
    return vi.waitUntil(found, { timeout: 60_000, interval: 10 }) as Promise<NonNullable<T>>;
}

/** A server that keeps each room's hashes, and whatever is reported. */
export async function start(own: ServerOptions<Race> = {}) {
    const errors: Error[] = [];
    const hashes = new Map<string, string>();
    const server = await serveMatches(classes, {
        ...shared,
        ...(own.httpServer ? {} : { port: 0 }),
        timeoutSeconds,
        onError: (error) => errors.push(error),
        ...own,
        tick(room) {
            hashes.set(`${room.name} ${room.simulation.tick}`, room.simulation.hash);
            return own.tick?.(room);
        },
    });
    onTestFinished(() => server.close());
    return { server, errors, hashes, url: `ws://127.0.0.1:${server.port}` };
}

export async function makeClient(own: GameOptions = {}) {
    const engine = await createGameEngine(null, classes, { ...shared, ...own });
    onTestFinished(() => engine.dispose());
    engine.onError(() => undefined);
    engine.start();
    return engine;
}

/** Connects, and waits until it plays or is refused. */
export async function enter(engine: GameEngine<unknown>, url: string, join: JoinOptions = {}) {
    engine.multiplayer.connect(url, { timeoutSeconds, ...join });
    await until(() => ['playing', 'closed'].includes(engine.multiplayer.connection!.state));
    return engine.multiplayer.connection!;
}

export async function join(url: string, joining: JoinOptions = {}, own: GameOptions = {}) {
    const engine = await makeClient(own);
    expect(await enter(engine, url, joining)).toMatchObject({ state: 'playing' });
    return engine;
}

/** The next tick that it confirms has the server's hash, with no resynchronization so far. */
export async function expectAgreement(engine: GameEngine<unknown>, hashes: Map<string, string>, room = '') {
    const [tick, hash] = await new Promise<[number, string]>((resolve) => {
        const stop = engine.multiplayer.onConfirmedTick((...heard) => (stop(), resolve(heard)));
    });
    expect(hash).toBe(hashes.get(`${room} ${tick}`));
    expect(engine.multiplayer.connection!.resyncs).toBe(0);
}

/** A bare WebSocket, and all that it is told until it closes. Rejects if the handshake fails. */
export async function dial(url: string, settings: ClientOptions = {}) {
    const socket = new WebSocket(`${url}/rooms/`, 'sage', settings);
    onTestFinished(() => socket.terminate());
    let text = '';
    socket.on('message', (data: Buffer) => (text += data.toString('latin1')));
    const told = new Promise<string>((resolve) => socket.once('close', (code) => resolve(`${code} ${text}`)));
    await once(socket, 'open');
    return { socket, told };
}

export async function get(port: number | null, path: string) {
    const response = await fetch(`http://127.0.0.1:${port}${path}`);
    return `${response.status} ${await response.text()}`;
}

/** A way to a port that can be cut, as a network is. */
export async function relay(port: number) {
    const sockets: Socket[] = [];
    const link = { url: '', down: false, cut: () => sockets.splice(0).forEach((socket) => socket.destroy()) };
    const server = createServer((near) => {
        if (link.down) return void near.destroy();
        const far = connect(port, '127.0.0.1');
        near.pipe(far).pipe(near);
        for (const socket of [near, far])
            sockets.push(socket.setNoDelay().on('error', () => (near.destroy(), far.destroy())));
    });
    onTestFinished(() => (link.cut(), void server.close()));
    await once(server.listen(0, '127.0.0.1'), 'listening');
    link.url = `ws://127.0.0.1:${(server.address() as AddressInfo).port}`;
    return link;
}
