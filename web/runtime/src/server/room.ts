import {
    Bus,
    defer,
    Handle,
    Host,
    SageError,
    SimulationHandle,
    strict,
    wholeEvent,
} from '@sage-c/core/internal';
import type { Native, Pointer, Records, Teardown } from '@sage-c/core/internal';
import { engineContext } from '../script/context.js';
import type { SaveOptions } from '../api/services.js';
import type { Room } from './api.js';
import { checkRange } from './settings.js';

const SEATS = Array.from({ length: 16 }, (_, seat) => seat);

export function offsetOf<Name extends keyof Records>(
    native: Native,
    record: Name,
    member: keyof Records[Name],
): number {
    return native.record(record).type.fields.find(({ name }) => name === member)!.offset;
}

/** Its listeners go with the room, and one that is `async` cannot end the process. */
class RoomBus extends Bus {
    readonly #host: RoomHost;

    constructor(host: RoomHost, at: Pointer) {
        super(host, at, () => host.at !== 0);
        this.#host = host;
    }

    override on(subscription: string, callback: (event: never) => unknown, ...extra: []): Teardown {
        const host = this.#host;
        const listener = (event: never): unknown => host.watch(callback(event));
        return host.keep(
            super.on(subscription, typeof callback === 'function' ? listener : callback, ...extra),
        );
    }

    /** During `open` C would take a command for player 0's. */
    override emit(first: unknown, value?: unknown, options?: unknown, ...extra: []): void {
        const event = wholeEvent(first, value, options);
        const { command } = this.#host.schema.event(event.type);
        super.emit(command ? { senderID: 'server', ...event } : event, undefined, undefined, ...extra);
    }

    override register(...[subscriber, ...rest]: Parameters<Bus['register']>): Teardown {
        const host = this.#host;
        const { id, subscriptions } = subscriber;
        const receive = (event: never): unknown => host.watch(subscriber.receive(event));
        const watched =
            typeof subscriber.receive === 'function' ? { id, subscriptions, receive } : subscriber;
        return host.keep(super.register(watched, ...rest));
    }
}

class RoomSimulation extends SimulationHandle {
    readonly bus: Bus;

    constructor(host: RoomHost, bus: Pointer) {
        super(host);
        this.bus = new RoomBus(host, bus);
        Object.assign(this, engineContext(host));
    }
}

/** Outlives each of a room's simulations, as an engine's does. */
export class RoomHost extends Host {
    /** The `sage_room`, from `open` to `close`. */
    at: Pointer = 0;
    readonly #simOffset: number;
    readonly #teardowns = new Set<Teardown>();

    /** `like` is the host of the engine that loads the levels. */
    constructor(
        like: Host,
        readonly bus: Pointer,
    ) {
        super(like.native, like.callbacks, like.schema);
        this.noTarget = like.noTarget;
        this.data = like.data;
        this.#simOffset = offsetOf(this.native, 'sage_room', 'sim');
        new RoomSimulation(this, bus);
    }

    protected get absence(): string {
        return 'the room is closed';
    }

    protected current(): Pointer {
        return this.at && this.native.memory.word(this.at + this.#simOffset);
    }

    /** Undefined unless it is open. */
    get record(): Records['sage_room'] | undefined {
        return this.at && !this.native.closed ? this.native.read('sage_room', this.at) : undefined;
    }

    /** No caller waits for a tick, and C logs only the message. */
    override remember(thrown: unknown, behavior?: string): void {
        super.remember(thrown, behavior);
        defer(() => this.callbacks.report(thrown));
    }

    /** Reports it, if it is a promise that rejects. */
    watch<T>(result: T): T {
        if (result instanceof Promise) result.catch((error) => this.callbacks.report(error));
        return result;
    }

    keep(teardown: Teardown): Teardown {
        this.#teardowns.add(teardown);
        return () => void (this.#teardowns.delete(teardown) && teardown());
    }

    end(): void {
        this.at = 0;
        for (const teardown of this.#teardowns) teardown();
        this.#teardowns.clear();
    }
}

export class RoomHandle extends Handle implements Room<unknown> {
    readonly name: string;
    readonly options: string;
    readonly simulation: SimulationHandle;
    readonly #host: RoomHost;

    constructor(host: RoomHost) {
        super();
        this.#host = host;
        this.name = host.record!.name!;
        this.options = host.record!.options!;
        this.simulation = host.simulation;
    }

    get level(): string {
        const { native } = this.#host;
        return native.memory.string(native.c.sage_sim_level(this.#host.requireSim()));
    }

    get players(): number[] {
        const { native, record } = this.#host;
        if (!record?.server) return [];
        const stats = native.result('sage_server_stats', (at) =>
            native.c.sage_server_get_stats(at, record.server),
        );
        return SEATS.filter((seat) => stats.players & (1 << seat));
    }

    get draining(): boolean {
        return this.#host.record?.draining ?? false;
    }

    kick(player: number, message: string | undefined): void {
        const { native, record } = this.#host;
        const server = record?.server;
        checkRange('the player', player, 0, SEATS.length - 1);
        if (!server) throw new SageError('not_found', `room "${this.name}" has no players`);
        if (
            native.scope(() =>
                native.c.sage_server_kick(server, player, native.memory.text(message, 'the message')),
            )
        )
            throw native.error(native.c.sage_server_error(server));
    }

    changeLevel(name: string, spawnPoint: string | undefined): void {
        const { native } = this.#host;
        this.#check((at, error) =>
            native.c.sage_room_change_level(at, native.text(name), native.text(spawnPoint), error),
        );
    }

    save(options: SaveOptions | undefined): string {
        const { native } = this.#host;
        const bytes = native.written((writer) =>
            this.#check((at, error) =>
                native.c.sage_room_save(at, native.make('sage_save_desc', options), writer, error),
            ),
        );
        return new TextDecoder().decode(bytes);
    }

    #check(call: (room: Pointer, error: Pointer) => number): void {
        const host = this.#host;
        const { native } = host;
        host.requireSim();
        native.scope(() => {
            const error = native.make('sage_error');
            if (call(host.at, error)) throw native.error(error);
        });
    }
}
strict(RoomHandle);
