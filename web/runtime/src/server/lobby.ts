// The C side of a server: one instance of the game, its lobby, and its limits on connections.
import {
    Callbacks,
    defer,
    SageError,
    type ClassTable,
    type Native,
    type Pointer,
} from '@sage-c/core/internal';
import type { Records } from '@sage-c/core/internal';
import type { Game } from '../api/engine.js';
import { declare } from '../create.js';
import { Core } from '../engine/core.js';
import { provideFiles } from '../platform/files.js';
import { instantiate } from '../platform/instantiate.js';
import { PhysicsLoader } from '../platform/physics.js';
import { Rooms } from './rooms.js';
import type { Settings } from './settings.js';

export type Address = Records['sg_ip'];
export type Upgrade = Records['sg_upgrade'];
export type Request = Records['sg_upgrade_request'];

/** Between two looks at a level that is loading. */
const POLL_MILLISECONDS = 1;

/** As a room's host does, for the behaviors that run as a level is first built. */
class Loader extends Core {
    serving = false;

    override remember(thrown: unknown, behavior?: string): void {
        super.remember(thrown, behavior);
        if (this.serving) defer(() => this.callbacks.report(thrown));
    }
}

export class Lobby {
    readonly callbacks: Callbacks;
    readonly rooms: Rooms;
    /** Ticks a second. */
    rate = 0;
    readonly #life = new AbortController();
    #access: Pointer = 0;
    #server: Pointer = 0;
    #lobby: Pointer = 0;
    #limiter: Pointer = 0;
    #busySeconds = 0;

    private constructor(
        readonly native: Native,
        { hooks, game, onError }: Settings,
    ) {
        this.callbacks = new Callbacks(native);
        this.callbacks.log(game.onLog);
        if (onError) this.callbacks.errorListeners.add(onError);
        this.rooms = new Rooms(native, this.callbacks, hooks, game.checkDeterminism ?? false);
    }

    /** Rejects for a mistake in the game or its first level. */
    static async create(game: Game, classes: ClassTable | undefined, settings: Settings): Promise<Lobby> {
        const lobby = new Lobby(await instantiate(game, settings.game), settings);
        try {
            await lobby.#start(game, classes, settings);
            return lobby;
        } catch (error) {
            lobby.release();
            throw error;
        }
    }

    async #start(game: Game, classes: ClassTable | undefined, settings: Settings): Promise<void> {
        const { native, callbacks, rooms } = this;
        const { c } = native;
        const {
            game: options,
            maxPlayers,
            timeoutSeconds,
            seatHoldSeconds,
            origins,
            trustedProxies,
        } = settings;
        const ended = this.#life.signal;
        if (!c.sg_web_create_server) {
            const advice = `build the target ${game.name}-node, and import games/${game.name}-server/index.js`;
            throw new SageError(
                'unsupported',
                `this is a page's build of the game, with no server in it: ${advice}`,
            );
        }
        native.addRecords(c.sg_web_server_record_names(), c.sg_web_server_record_numbers());
        this.#access = native.memory.keep(() => native.make('sg_access', { origins, trustedProxies }));
        this.#require((error) => !c.sg_access_check(this.#access, error));

        const script = await declare(native, classes, options);
        await Promise.all([
            new PhysicsLoader(native, callbacks, game, options, ended).loadIfClassesNeedIt(),
            provideFiles(native, game, options, ended),
        ]);
        const { seed, logLevel } = options;
        this.#server = this.#require((error) =>
            c.sg_web_create_server(
                native.make('sg_web_options', {
                    seed: seed as bigint,
                    hasSeed: seed !== undefined,
                    logLevel,
                }),
                native.make('sg_match_server_desc', {
                    ...rooms.functions(),
                    maxPlayers,
                    timeoutSeconds,
                    seatHoldSeconds,
                }),
                error,
            ),
        );
        const loader = new Loader(native, callbacks, c.sg_match_server_loader(this.#server), ended);
        if (classes) loader.noTarget = undefined;
        rooms.loader = loader;
        script?.connect(loader);
        if (script) script.program.findHost = (sim) => rooms.hostOf(sim);
        while (!this.#prepare(loader)) {
            await new Promise((resolve) => setTimeout(resolve, POLL_MILLISECONDS));
            options.signal?.throwIfAborted();
        }
        loader.serving = true;
        this.rate = c.sg_match_server_tick_rate(this.#server);
        this.#lobby = c.sg_lobby_create(this.#server, settings.maxRooms);
        this.#limiter = c.sg_limiter_create(0, settings.maxConnections, settings.maxPerAddress);
        if (!this.#lobby || !this.#limiter) throw new SageError('memory', 'no memory for the server');
    }

    /** Runs a call that gives something, or fills in an error. */
    #require<T>(call: (error: Pointer) => T): T {
        const { native } = this;
        return native.scope(() => {
            const error = native.make('sage_error');
            const result = call(error);
            if (result) return result;
            const { status, message } = native.read('sage_error', error);
            throw this.rooms.loader?.failure(status, message) ?? native.error(error);
        });
    }

    #prepare({ native }: Loader): boolean {
        return native.scope(() => {
            const ready = native.memory.temporary(1);
            this.#require((error) => !native.c.sg_match_server_prepare(this.#server, ready, error));
            return native.memory.bytes[ready] !== 0;
        });
    }

    /** Undefined for text that is no IP address. */
    address(text: string): Address | undefined {
        const { native } = this;
        return native.scope(() => {
            const ip = native.make('sg_ip');
            return native.c.sg_ip_parse(native.text(text), text.length, ip)
                ? native.read('sg_ip', ip)
                : undefined;
        });
    }

    /** What a new socket counts against: nothing for a trusted proxy, and null if it comes too often. */
    screenSocket(peer: Address): bigint | undefined | null {
        const { native } = this;
        const { c } = native;
        return native.scope(() => {
            const ip = native.make('sg_ip', peer);
            if (c.sg_access_trusts(this.#access, ip)) return undefined;
            const allowed = c.sg_limiter_allow_handshake(this.#limiter, ip, performance.now() / 1000);
            return allowed ? c.sg_ip_limit_key(ip) : null;
        });
    }

    screenUpgrade(request: Request): Upgrade | { status: number; message: string } {
        const { native } = this;
        return native.scope(() => {
            const asked = native.make('sg_upgrade_request', request);
            const upgrade = native.make('sg_upgrade');
            const error = native.make('sage_error');
            const status = native.c.sg_lobby_screen_upgrade(this.#lobby, this.#access, asked, upgrade, error);
            return status
                ? { status, message: native.error(error).message }
                : native.read('sg_upgrade', upgrade);
        });
    }

    /** Gives C a connection. If this is true, call `uncount` once its socket has closed. */
    accept(connection: number, upgrade: Upgrade): boolean {
        const { native } = this;
        const { c } = native;
        return native.scope(() => {
            const transport = native.make('sage_transport');
            c.sg_web_transport(transport, connection);
            const made = native.make('sg_upgrade', upgrade);
            return c.sg_lobby_accept_upgrade(this.#lobby, transport, made, this.#limiter) !== 0;
        });
    }

    uncount({ client }: Upgrade): void {
        const { native } = this;
        if (this.#lobby)
            native.scope(() => native.c.sg_limiter_remove(this.#limiter, native.make('sg_ip', client)));
    }

    advance(ticks: number): void {
        const { c } = this.native;
        const begun = performance.now();
        this.#require((error) => !c.sg_lobby_advance(this.#lobby, ticks / this.rate, error));
        if (this.rooms.hasUnopened && !c.sg_lobby_room_at(this.#lobby, this.rooms.open.size))
            this.rooms.forgetUnopened();
        this.#busySeconds += (performance.now() - begun) / 1000;
    }

    /** Whether no room is open or opening. */
    get empty(): boolean {
        return !this.native.c.sg_lobby_room_at(this.#lobby, 0);
    }

    drain(): void {
        this.native.c.sg_lobby_drain(this.#lobby);
    }

    metrics(): Uint8Array {
        const { c } = this.native;
        const connections = c.sg_limiter_count(this.#limiter);
        return this.native.written((at) =>
            c.sg_lobby_write_metrics(this.#lobby, connections, this.#busySeconds, at),
        );
    }

    /** Closes every room and connection, and lets go of the instance. */
    release(): void {
        const { native } = this;
        const lobby = this.#lobby;
        this.#lobby = 0;
        try {
            if (native.crash || !this.#server) return;
            native.c.sg_lobby_destroy(lobby);
            native.c.sg_match_server_destroy(this.#server);
        } finally {
            this.rooms.open.clear();
            this.#life.abort();
            native.close();
        }
    }
}
