import { Bus, Handle, Host, SageError, SimulationHandle, strict } from '@sage-c/core/internal';
import type { Pointer, Records, Teardown } from '@sage-c/core/internal';
import { engineContext } from '../script/context.js';
import type { Room } from './api.js';
import { checkRange } from './settings.js';

const SEATS = Array.from({ length: 16 }, (_, seat) => seat);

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
        this.#simOffset = this.native
            .record('sage_room')
            .type.fields.find(({ name }) => name === 'sim')!.offset;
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
    override remember(thrown: unknown): void {
        super.remember(thrown);
        queueMicrotask(() => this.callbacks.report(thrown));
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
    readonly simulation: SimulationHandle;
    readonly #host: RoomHost;

    constructor(host: RoomHost) {
        super();
        this.#host = host;
        this.name = host.record!.name!;
        this.simulation = host.simulation;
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
}
strict(RoomHandle);
