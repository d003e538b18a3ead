import { Bus, Handle, SAGE_CERTAINTY, SageError, type Pointer, type Teardown } from '@sage-c/core/internal';
import type { Connection, JoinOptions, Multiplayer } from '../api/multiplayer.js';
import { identityFor } from '../platform/identity.js';
import { Sockets } from '../platform/sockets.js';
import type { Core } from './core.js';

const CONFIRMED = SAGE_CERTAINTY.indexOf('confirmed');
const RECONNECT_SECONDS = 60;
/** Between frames of a hidden tab that is reconnecting, which neither the screen nor the server then asks for. */
const NUDGE_MILLISECONDS = 250;

/** One that follows the confirmed events from match to match. */
interface LastingListener {
    readonly subscription: string;
    readonly callback: (event: never) => void;
    stop: Teardown;
}

export class EngineMultiplayer extends Handle implements Multiplayer {
    readonly #core: Core;
    readonly #sockets: Sockets;
    readonly #tickListeners = new Set<(tick: number, hash: string) => void>();
    readonly #lasting = new Set<LastingListener>();
    readonly #keepUp: () => void;
    #nudges: ReturnType<typeof setInterval> | undefined;
    #url = '';
    #room: string | undefined;
    #connects = 0;

    /** `keepUp` runs a frame if one is overdue. */
    constructor(core: Core, keepUp: () => void) {
        super();
        this.#core = core;
        this.#sockets = new Sockets(core.native, core.ended, keepUp);
        this.#keepUp = keepUp;
        core.ended.addEventListener('abort', () => clearInterval(this.#nudges));
        core.native.provide({
            sg_js_dial: (_user: Pointer, transport: Pointer, error: Pointer) => {
                try {
                    core.native.c.sg_web_transport(transport, this.#sockets.open(this.#url, this.#room));
                    return 0;
                } catch (cause) {
                    return core.native.fail(error, cause);
                }
            },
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
            message:
                stats.state === 'closed' || stats.state === 'reconnecting' ? this.#error(client).message : '',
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
        const { identity, reconnectSeconds = RECONNECT_SECONDS } = options;
        const seat = identity === undefined ? identityFor(String(url), options.room) : { identity };
        this.#core.check(() => {
            const join = native.make('sg_web_join', { ...options, ...seat, reconnectSeconds });
            return native.c.sg_web_connect(engine, join, this.#sockets.open(String(url), options.room));
        });
        this.#url = String(url);
        this.#room = options.room;
        this.#connects++;
        this.#moveListeners();
        if (typeof document === 'undefined') return;
        this.#nudges = setInterval(
            () => this.connection?.state === 'reconnecting' && this.#keepUp(),
            NUDGE_MILLISECONDS,
        );
    }

    reconnect(): void {
        const client = this.#requireClient();
        if (this.#core.native.c.sg_web_reconnect(client, this.#sockets.open(this.#url, this.#room)))
            throw this.#error(client);
    }

    disconnect(): void {
        const { native, engine } = this.#core;
        if (!this.#client) return;
        this.#core.check(() => native.c.sage_engine_disconnect(engine));
        clearInterval(this.#nudges);
        this.#moveListeners();
    }

    playAlone(name?: string): void {
        const { native, engine } = this.#core;
        this.#core.check(() => native.c.sage_engine_play_alone(engine, native.text(name)));
    }

    onConfirmed(subscription: string, callback: (event: never) => void): Teardown {
        const listener = { subscription, callback, stop: this.#confirmedBus().on(subscription, callback) };
        if (!this.#client) this.#lasting.add(listener);
        return () => {
            this.#lasting.delete(listener);
            listener.stop();
        };
    }

    onConfirmedTick(callback: (tick: number, hash: string) => void): Teardown {
        const listener = (tick: number, hash: string): void => callback(tick, hash);
        this.#tickListeners.add(listener);
        return () => void this.#tickListeners.delete(listener);
    }

    #confirmedBus(): Bus {
        const core = this.#core;
        if (!this.#client) return new Bus(core, core.bus);
        const connect = this.#connects;
        // It goes with its client.
        const exists = (): boolean => connect === this.#connects && this.#client !== 0;
        return new Bus(core, core.native.c.sage_client_bus(this.#client, CONFIRMED), exists);
    }

    #moveListeners(): void {
        for (const listener of this.#lasting) {
            listener.stop();
            listener.stop = this.#confirmedBus().on(listener.subscription, listener.callback);
        }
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
