import type { EventBus as Instance } from '../api/events.js';
import type { EventBusOptions } from '../api/simulation.js';
import type { Teardown } from '../api/values.js';
import { checkKeys, strict } from '../arguments.js';
import { SageError } from '../errors.js';
import type { Pointer } from '../native/bindings.js';
import { Bus, wholeEvent } from '../sim/bus.js';
import { Handle } from '../sim/handle.js';
import { Host } from '../sim/host.js';
import { CoreInstance, type Table } from './instance.js';

/** A bus has no entities of its own, but takes those of the attached simulation as targets. */
class BusHost extends Host {
    constructor(
        instance: CoreInstance,
        readonly table: Table,
        readonly bus: Pointer,
    ) {
        super(instance.native, instance.callbacks, table.schema);
        this.noTarget = undefined;
    }

    protected get absence(): string {
        return 'no simulation is attached';
    }

    protected current(): Pointer {
        return this.native.c.sage_bus_sim(this.bus);
    }

    override owns(spawn: { host: Host }): boolean {
        return spawn.host === this.table.program.hosts.get(this.current());
    }

    /** What a behavior threw is kept by its own simulation. */
    override failure(status: number, message: string, behavior?: string | null): SageError {
        return (
            this.table.program.hosts.get(this.current())?.failure(status, message, behavior) ??
            super.failure(status, message, behavior)
        );
    }
}

interface Listener {
    readonly connect: (bus: Bus) => Teardown;
    teardown: Teardown;
}

/**
 * C's bus is made for one table of classes, and this one is made before any. So the first simulation that uses it has
 * it made again, with the same listeners and waiting events.
 */
export class StandaloneBus extends Handle {
    readonly #instance: CoreInstance;
    readonly #events: Readonly<Record<string, unknown>> | undefined;
    readonly #listeners = new Set<Listener>();
    #waiting: object[] = [];
    #classes: Readonly<Record<string, unknown>> | undefined;
    #host: BusHost;
    #bus: Bus;

    constructor(options: EventBusOptions = {}) {
        super();
        checkKeys(options, ['drainPassLimit', 'events', 'logLevel', 'onLog'], "a bus's options");
        this.#instance = new CoreInstance(options);
        this.#events = options.events;
        this.#host = this.#create({}, undefined);
        this.#bus = new Bus(this.#host, this.#host.bus);
        if (options.drainPassLimit !== undefined) this.drainPassLimit = options.drainPassLimit;
    }

    /** For a new simulation of these classes. */
    static adopt(
        bus: StandaloneBus,
        classes: Readonly<Record<string, unknown>>,
        events: Readonly<Record<string, unknown>> | undefined,
    ): { instance: CoreInstance; table: Table; bus: Pointer } {
        const known = bus.#classes;
        const names = Object.keys({ ...known, ...classes });
        if (!known) bus.#remake(classes, events);
        else if (names.some((name) => known[name] !== classes[name]))
            throw new SageError('mismatch', 'the simulations of one bus must have the same table of classes');
        return { instance: bus.#instance, table: bus.#host.table, bus: bus.#host.bus };
    }

    get drainPassLimit(): number {
        return this.#bus.drainPassLimit;
    }

    set drainPassLimit(limit: number) {
        this.#bus.drainPassLimit = limit;
    }

    on(subscription: string, callback: (event: never) => void): Teardown {
        return this.#add((bus) => bus.on(subscription, callback));
    }

    listen(subscription: string, callback: (event: never) => void): Teardown {
        return this.on(subscription, callback);
    }

    register(subscriber: Parameters<Bus['register']>[0], subscriptions?: readonly string[]): Teardown {
        return this.#add((bus) => bus.register(subscriber, subscriptions));
    }

    emit(first: unknown, value?: unknown, options?: unknown): void {
        const event = wholeEvent(first, value, options);
        this.#bus.emit(event);
        if (!this.#classes) this.#waiting.push(structuredClone(event));
    }

    drain(): void {
        try {
            this.#bus.drain();
        } finally {
            if (!this.#instance.callbacks.depth) this.#waiting = [];
        }
    }

    #add(connect: Listener['connect']): Teardown {
        const listener = { connect, teardown: connect(this.#bus) };
        this.#listeners.add(listener);
        return () => {
            this.#listeners.delete(listener);
            listener.teardown();
        };
    }

    #create(classes: unknown, events: Readonly<Record<string, unknown>> | undefined): BusHost {
        const instance = this.#instance;
        const { native, logger } = instance;
        const table = instance.declare(classes, { ...events, ...this.#events });
        const bus = instance.create((error) =>
            native.c.sage_bus_create(native.make('sage_bus_desc', { schema: table.at, logger }), error),
        );
        return new BusHost(instance, table, bus);
    }

    #remake(
        classes: Readonly<Record<string, unknown>>,
        events: Readonly<Record<string, unknown>> | undefined,
    ): void {
        if (this.#instance.callbacks.depth)
            throw new SageError('refused', "a bus's first simulation cannot be made from inside a listener");
        const host = this.#create(classes, events);
        const bus = new Bus(host, host.bus);
        bus.drainPassLimit = this.drainPassLimit;
        for (const listener of this.#listeners) {
            listener.teardown();
            listener.teardown = listener.connect(bus);
        }
        for (const event of this.#waiting.splice(0)) bus.emit(event);
        host.native.c.sage_bus_destroy(this.#host.bus);
        this.#host = host;
        this.#bus = bus;
        this.#classes = { ...classes };
    }
}
strict(StandaloneBus);

/** A queue of events, and those who hear them. */
export type EventBus = Instance;
/** Makes a bus with no engine, to which simulations can be attached. */
export const EventBus = StandaloneBus as unknown as new (options?: EventBusOptions) => EventBus;
