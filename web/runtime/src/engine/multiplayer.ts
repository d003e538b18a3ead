import { Bus, Handle, SAGE_CERTAINTY, SageError, type Pointer, type Teardown } from '@sage-c/core/internal';
import type { Connection, JoinOptions, Multiplayer } from '../api/multiplayer.js';
import { Sockets } from '../platform/sockets.js';
import type { Core } from './core.js';

const CONFIRMED = SAGE_CERTAINTY.indexOf('confirmed');

export class EngineMultiplayer extends Handle implements Multiplayer {
    readonly #core: Core;
    readonly #sockets: Sockets;
    readonly #tickListeners = new Set<(tick: number, hash: string) => void>();
    #url = '';
    #room: string | undefined;
    #connects = 0;

    /** `onMessage` runs whenever the server sends something. */
    constructor(core: Core, onMessage: () => void) {
        super();
        this.#core = core;
        this.#sockets = new Sockets(core.native, core.ended, onMessage);
        core.native.provide({
            sg_js_confirmed: (_user: Pointer, tick: bigint, hash: bigint) => {
                for (const listener of [...this.#tickListeners]) {
                    const text = BigInt.asUintN(64, hash).toString(16).padStart(16, '0');
                    core.callbacks.guard(() => listener(Number(tick), text));
                }
            },
        });
    }

    get connection(): Connection | null {
        const { native } = this.#core;
        const client = this.#client;
        if (!client) return null;
        const stats = native.result('sage_client_stats', (at) => native.c.sage_client_get_stats(at, client));
        return {
            state: stats.state,
            reason: stats.reason,
            message: stats.state === 'closed' ? this.#error(client).message : '',
            player: stats.player,
            players: stats.players,
            tick: Number(stats.tick),
            confirmedTick: Number(stats.confirmedTick),
            roundTrip: stats.roundTrip,
            rollbacks: Number(stats.rollbacks),
            rerunSteps: Number(stats.rerunSteps),
            stalls: Number(stats.stalls),
            resyncs: Number(stats.resyncs),
            bytesSent: Number(stats.bytesSent),
            bytesReceived: Number(stats.bytesReceived),
        };
    }

    connect(url: string | URL, options: JoinOptions = {}): void {
        const { native, engine } = this.#core;
        const identity = options.identity ?? crypto.getRandomValues(new BigUint64Array(1))[0];
        this.#core.check(() => {
            const join = native.make('sg_web_join', { ...options, identity });
            return native.c.sg_web_connect(engine, join, this.#sockets.open(String(url), options.room));
        });
        this.#url = String(url);
        this.#room = options.room;
        this.#connects++;
    }

    reconnect(): void {
        const client = this.#requireClient();
        if (this.#core.native.c.sg_web_reconnect(client, this.#sockets.open(this.#url, this.#room)))
            throw this.#error(client);
    }

    disconnect(): void {
        const { native, engine } = this.#core;
        if (this.#client) this.#core.check(() => native.c.sage_engine_disconnect(engine));
    }

    onConfirmed(subscription: string, callback: (event: never) => void): Teardown {
        const bus = this.#core.native.c.sage_client_bus(this.#requireClient(), CONFIRMED);
        const connect = this.#connects;
        // The confirmed bus goes with its client.
        const exists = (): boolean => connect === this.#connects && this.#client !== 0;
        return new Bus(this.#core, bus, exists).on(subscription, callback);
    }

    onConfirmedTick(callback: (tick: number, hash: string) => void): Teardown {
        const listener = (tick: number, hash: string): void => callback(tick, hash);
        this.#tickListeners.add(listener);
        return () => void this.#tickListeners.delete(listener);
    }

    get #client(): Pointer {
        const { native, engine } = this.#core;
        return native.closed ? 0 : native.c.sage_engine_client(engine);
    }

    #requireClient(): Pointer {
        if (!this.#client) throw new SageError('refused', 'there is no connection: call connect first');
        return this.#client;
    }

    #error(client: Pointer): SageError {
        const { native } = this.#core;
        return native.error(native.c.sage_client_error(client));
    }
}
