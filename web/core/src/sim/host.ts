import { fromStatus, messageOf, SageError } from '../errors.js';
import type { Pointer } from '../native/bindings.js';
import type { Bytes } from '../native/memory.js';
import type { Native } from '../native/native.js';
import type { NativeSchema } from '../native/schema.js';
import type { Callbacks } from './callbacks.js';
import type { SimulationHandle } from './simulation.js';
import { Spawns } from './spawns.js';

/** A message is matched by its start, since C may cut it. */
const MATCHED_LENGTH = 200;
const MOST_THROWN = 256;

interface Thrown {
    readonly behavior: string;
    readonly start: string;
    readonly cause: unknown;
}

/** What a simulation's entities, bus and snapshots share. An engine's outlives each simulation. */
export abstract class Host {
    /** The simulation whose behavior is running, or NULL. It may be a world that is still being built. */
    running: Pointer = 0;
    /** Set by the one that is made for this host. */
    simulation!: SimulationHandle;
    /** An event's `targetID` in a broadcast. Compiled games have null, and the original SAGE has none. */
    noTarget: null | undefined = null;
    /** The game's read-only data. */
    data: unknown;
    /** A step's length, once a behavior has needed it. */
    dt: number | undefined;
    readonly spawns: Spawns;
    /** The memory, for values whose entity fields should give entities and not ids. */
    readonly withEntities: Bytes;
    /** What behaviors threw lately. C keeps only the message. */
    readonly #thrown = new Map<string, Thrown>();

    constructor(
        readonly native: Native,
        readonly callbacks: Callbacks,
        readonly schema: NativeSchema,
    ) {
        const spawns = (this.spawns = new Spawns(this));
        this.withEntities = {
            get bytes(): Uint8Array {
                return native.memory.bytes;
            },
            get view(): DataView {
                return native.memory.view;
            },
            entity: (id) => spawns.entity(id),
        };
    }

    /** NULL if there is none. */
    protected abstract current(): Pointer;
    /** Why there is none. */
    protected abstract get absence(): string;

    /** NULL if there is none. */
    get sim(): Pointer {
        return this.running || (this.native.closed ? 0 : this.current());
    }

    requireSim(): Pointer {
        const sim = this.running || this.current();
        if (!sim) throw new SageError('refused', this.absence);
        return sim;
    }

    /** Whether a spawn is of this host's simulation. */
    owns(spawn: { host: Host }): boolean {
        return spawn.host === this;
    }

    simError(): SageError {
        const { native } = this;
        const { status, message } = native.read('sage_error', native.c.sage_sim_error(this.sim));
        return this.failure(status, message);
    }

    /** Runs a call on the simulation in a scope of its own, and throws its failure. */
    checkSim(call: () => number): void {
        if (this.native.scope(call)) throw this.simError();
    }

    /** Runs a drain or a step, and throws all that failed in it. `cause` is for a call that was refused. */
    deliver(bus: Pointer, call: () => number, cause: () => SageError): void {
        this.callbacks.gather(() => {
            if (!call()) return [];
            // A call that was refused leaves the list of an earlier one.
            const failures = cause().code === 'refused' ? [] : this.failures(bus);
            return failures.length ? failures : [cause()];
        });
    }

    /** Those of the bus's latest drain, step or frame. */
    failures(bus: Pointer): SageError[] {
        const { native } = this;
        return native.scope(() => {
            const count = native.memory.temporary(4);
            const list = native.c.sage_bus_failures(bus, count);
            return Array.from({ length: native.memory.word(count) }, (_, i) => {
                const failure = native.read('sage_failure', list + i * native.sizeOf('sage_failure'));
                const who = [failure.subscriber, failure.event].filter(Boolean).join(', on ');
                return this.failure(
                    failure.status,
                    who ? `${who}: ${failure.message}` : failure.message!,
                    failure.behavior,
                );
            });
        });
    }

    /** Keeps what a game's code threw under C, until C reports it. */
    remember(thrown: unknown, behavior = ''): void {
        const start = messageOf(thrown).slice(0, MATCHED_LENGTH);
        const key = `${behavior} ${start}`;
        this.#thrown.delete(key);
        this.#thrown.set(key, { behavior, start, cause: thrown });
        if (this.#thrown.size > MOST_THROWN) this.#thrown.delete(this.#thrown.keys().next().value!);
    }

    /** One of C's failures. If a game's code threw it, that is its cause, and gives it its stack. */
    failure(status: number, message: string, behavior?: string | null): SageError {
        let found: Thrown | undefined;
        for (const each of this.#thrown.values()) {
            const { start } = each;
            const matches =
                start.length < MATCHED_LENGTH ? message.endsWith(`: ${start}`) : message.includes(start);
            if (
                matches &&
                (!behavior || behavior === each.behavior) &&
                start.length >= (found?.start.length ?? 0)
            )
                found = each;
        }
        if (!found) return fromStatus(status, message);
        const { cause } = found;
        const error = fromStatus(status, message, { cause });
        if (cause instanceof Error && cause.stack)
            error.stack = `${String(error)}\n${cause.stack.replace(`${String(cause)}\n`, '')}`;
        return error;
    }
}
