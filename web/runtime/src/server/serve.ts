import { Handle, refuseExtra, SageError, strict } from '@sage-c/core/internal';
import type { ClassTable, GameSimulationManager, Simulation } from '@sage-c/core/internal';
import { createServer, type IncomingMessage, type Server, type ServerResponse } from 'node:http';
import engine from '../../wasm/server/index.js';
import type { Game } from '../api/engine.js';
import { isCompiled } from '../create.js';
import { defaultAssets, prebuilt } from '../script/prebuilt.js';
import type { MatchServer, Room, ServerOptions } from './api.js';
import { answer, listen, portOf, shut, timeouts } from './http.js';
import { Listener } from './listener.js';
import { Lobby } from './lobby.js';
import { checkRange, readSettings, type Settings } from './settings.js';

const MAX_STATUS_SOCKETS = 32;

/** The engine that this package carries, with the rooms that a page's leaves out. */
const served = { ...(engine as Game), joltWasm: prebuilt.joltWasm };

function checkDrain(seconds = 600): number {
    return checkRange('the seconds to drain for', seconds, 0, 7 * 24 * 3600, false);
}

class RunningServer extends Handle implements MatchServer<unknown> {
    port = 0;
    statusPort: number | null = null;
    readonly #lobby: Lobby;
    readonly #listener: Listener;
    readonly #closed: Promise<void>;
    #beginClosing!: () => void;
    #status: Server | undefined;
    #timer: NodeJS.Timeout | undefined;
    /** When draining gives up, on the clock of `performance`. */
    #deadline: number | undefined;
    #stopping = false;

    constructor(lobby: Lobby, settings: Settings) {
        super();
        this.#lobby = lobby;
        const listener = (this.#listener = new Listener(lobby, settings));
        // The program's own server may begin to listen later.
        if (settings.httpServer) Object.defineProperty(this, 'port', { get: () => listener.port });
        // Never at once, since a hook may ask for it.
        this.#closed = new Promise<void>((resolve) => (this.#beginClosing = resolve)).then(() =>
            this.#stop(),
        );
        lobby.native.onCrash = () => void this.close();
    }

    static async start(lobby: Lobby, settings: Settings): Promise<RunningServer> {
        let server: RunningServer | undefined;
        try {
            server = new RunningServer(lobby, settings);
            await server.#listen(settings);
            server.#schedule(performance.now());
            return server;
        } catch (error) {
            if (server) await server.close();
            else lobby.release();
            throw error;
        }
    }

    get rooms(): Room<unknown>[] {
        return Array.from(this.#lobby.rooms.open.values(), ({ room }) => room);
    }

    drain(seconds: number | undefined): Promise<void> {
        this.#deadline = Math.min(this.#deadline ?? Infinity, performance.now() + 1000 * checkDrain(seconds));
        if (!this.#stopping) this.#lobby.drain();
        return this.#closed;
    }

    close(): Promise<void> {
        this.#stopping = true;
        this.#beginClosing();
        return this.#closed;
    }

    handleSignals(drainSeconds: number | undefined): void {
        const seconds = checkDrain(drainSeconds);
        let heard = false;
        const hear = (signal: string): void => {
            void (heard || signal === 'SIGINT' ? this.close() : this.drain(seconds));
            heard = true;
        };
        process.on('SIGTERM', hear).on('SIGINT', hear);
        void this.#closed.then(() => {
            process.off('SIGTERM', hear).off('SIGINT', hear);
            // The program's other timers and sockets would keep it running.
            const { crash } = this.#lobby.native;
            if (heard || crash) setImmediate(() => process.exit(crash ? 1 : undefined));
        });
    }

    async #listen({ httpServer, statusAddress, statusPort, timeoutSeconds }: Settings): Promise<void> {
        await this.#listener.start();
        if (!httpServer) this.port = this.#listener.port;
        if (statusPort === null) return;
        const status = createServer(timeouts(timeoutSeconds), (...exchange) =>
            this.#answerStatus(...exchange),
        );
        status.maxConnections = MAX_STATUS_SOCKETS;
        await listen(status, statusAddress, statusPort, (error) => this.#lobby.callbacks.report(error));
        this.#status = status;
        this.statusPort = portOf(status);
    }

    #answerStatus({ method, url = '' }: IncomingMessage, response: ServerResponse): void {
        const [path] = url.split('?');
        if (method !== 'GET') return answer(response, 405, 'use GET\n');
        if (path !== '/healthz' && path !== '/readyz' && path !== '/metrics')
            return answer(response, 404, 'there are /healthz, /readyz and /metrics\n');
        if (path === '/readyz' && this.#deadline !== undefined) return answer(response, 503, 'draining\n');
        if (this.#stopping) return answer(response, 503, 'unhealthy\n');
        if (path === '/metrics') return answer(response, 200, this.#lobby.metrics(), 'version=0.0.4; ');
        answer(response, 200, 'ok\n');
    }

    /** Whole ticks against fixed times, so that a late timer neither drifts nor splits a tick. */
    #schedule(next: number): void {
        const lobby = this.#lobby;
        const period = 1000 / lobby.rate;
        this.#timer = setTimeout(
            () => {
                const due = Math.max(0, 1 + Math.floor((performance.now() - next) / period));
                try {
                    if (due) lobby.advance(due);
                    if (this.#deadline !== undefined && (lobby.empty || performance.now() >= this.#deadline))
                        void this.close();
                } catch (error) {
                    if (error !== lobby.native.crash) lobby.callbacks.report(error);
                }
                this.#schedule(next + due * period);
            },
            Math.max(0, Math.ceil(next - performance.now())),
        );
    }

    async #stop(): Promise<void> {
        const lobby = this.#lobby;
        clearTimeout(this.#timer);
        try {
            lobby.release();
        } catch (error) {
            if (error !== lobby.native.crash) lobby.callbacks.report(error);
        }
        if (lobby.native.crash) lobby.callbacks.report(lobby.native.crash);
        await Promise.all([this.#listener.stop(), ...lobby.rooms.closing]);
        if (this.#status) await shut(this.#status);
    }
}
strict(RunningServer);

/**
 * Serves matches of a compiled game, from the folder that its target NAME-node builds. Rejects with a `SageError` for a
 * wrong option, a mistake in the game or its first level, or a port that is in use.
 */
export function serveMatches(
    game: Game,
    options?: ServerOptions<Simulation>,
): Promise<MatchServer<Simulation>>;
/** The same for a game in TypeScript, from the classes and options that its page gives `createGameEngine`. */
export function serveMatches<const Classes extends ClassTable>(
    entityClasses: Classes,
    options?: ServerOptions<GameSimulationManager<Classes>>,
): Promise<MatchServer<GameSimulationManager<Classes>>>;
export async function serveMatches(
    game: Game | ClassTable,
    options: object = {},
    ...extra: unknown[]
): Promise<MatchServer<unknown>> {
    refuseExtra('serveMatches', 2, [game, options, ...extra]);
    if (typeof game !== 'object' || !game)
        throw new SageError('invalid', 'serveMatches takes a compiled game or the entity classes');
    const settings = readSettings(options);
    if (isCompiled(game)) return RunningServer.start(await Lobby.create(game, undefined, settings), settings);
    settings.game.assets ??= defaultAssets();
    return RunningServer.start(await Lobby.create(served, game, settings), settings);
}
