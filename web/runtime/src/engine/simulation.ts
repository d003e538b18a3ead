import type { Entity, Query, Simulation, Snapshot } from '../api/entities.js';
import { SageError } from '../errors.js';
import type { Pointer } from '../native/bindings.js';
import { named, type Class } from '../native/schema.js';
import { Handle, type Core } from './core.js';
import { EntityHandle, makeOverrides } from './entity.js';

const FEWEST_HANDLES_TO_PRUNE = 1024;

class SnapshotHandle extends Handle implements Snapshot {
    readonly #core: Core;
    #at: Pointer;

    constructor(
        core: Core,
        readonly tick: number,
    ) {
        super();
        this.#core = core;
        this.#at = core.native.c.sage_snapshot_create(core.requireSim());
        if (!this.#at) throw core.simError();
    }

    pointerFor(core: Core): Pointer {
        if (core !== this.#core)
            throw new SageError('invalid', "the snapshot is another engine's: export it");
        if (!this.#at) throw new SageError('invalid', 'the snapshot has been disposed of');
        return this.#at;
    }

    export(): Uint8Array {
        const { native } = this.#core;
        return native.written((writer) => {
            const error = native.make('sage_error');
            if (native.c.sage_snapshot_export(this.pointerFor(this.#core), writer, error))
                throw native.error(error);
        });
    }

    dispose(): void {
        const { native } = this.#core;
        if (!native.closed) native.c.sage_snapshot_destroy(this.#at);
        this.#at = 0;
    }
}

export class BoundSimulation extends Handle implements Simulation {
    readonly #core: Core;
    readonly #handles = new Map<string, WeakRef<EntityHandle>>();
    #pruneAt = FEWEST_HANDLES_TO_PRUNE;

    constructor(core: Core) {
        super();
        this.#core = core;
    }

    get attached(): boolean {
        return this.#core.sim !== 0;
    }

    get tick(): number {
        const { native, sim } = this.#core;
        return sim && Number(native.c.sage_sim_tick(sim));
    }

    get hash(): string {
        const hash = this.#core.native.c.sage_sim_hash(this.#core.requireSim());
        return BigInt.asUintN(64, hash).toString(16).padStart(16, '0');
    }

    spawn(className: string, options: { id?: string; state?: unknown } = {}): never {
        const { native, schema } = this.#core;
        const sim = this.#core.requireSim();
        const owner = schema.class(className);
        const { id } = native.result('sage_entity', (result) => {
            const overrides = makeOverrides(native, owner, options.state ?? {});
            native.c.sage_sim_spawn(result, sim, native.text(className), native.text(options.id), overrides);
        });
        if (!id) throw this.#core.simError();
        // A spawn hook may have despawned it.
        const gone = { id, serial: 0n, sim: 0n };
        return (this.#handle(id) ?? new EntityHandle(this.#core, gone, owner, options.id ?? null)) as never;
    }

    getEntity(id: number | string, className?: string): never {
        const { native, sim } = this.#core;
        if (!sim) return undefined as never;
        const find = (result: Pointer): void =>
            native.c.sage_sim_find_id(result, sim, native.text(id as string));
        const entity = this.#handle(typeof id === 'string' ? native.result('sage_entity', find).id : id);
        return (className === undefined || entity?.className === className ? entity : undefined) as never;
    }

    query(query: Query = {}): never[] {
        const { native, schema, sim } = this.#core;
        if (query.className !== undefined) schema.class(query.className);
        const behavior =
            query.behavior === undefined
                ? 0
                : named(schema.behaviors.values(), query.behavior, 'the game has no behavior').at;
        if (!sim) return [];
        return native.scope(() => {
            const find = (ids: Pointer, capacity: number): number =>
                native.c.sage_sim_find(sim, native.make('sage_query', { ...query, behavior }), ids, capacity);
            const count = find(0, 0);
            const ids = native.memory.temporary(8 * count);
            find(ids, count);
            const idAt = (i: number): number => Number(native.memory.view.getBigUint64(ids + 8 * i, true));
            return Array.from({ length: count }, (_, i) => this.#handle(idAt(i)) as never);
        });
    }

    getEntitiesByTag(tag: string): Entity[] {
        return this.query({ tag });
    }

    step(): void {
        const core = this.#core;
        const sim = core.requireSim();
        core.deliver(
            () => core.native.c.sage_sim_step(sim),
            () => core.simError(),
        );
    }

    snapshot(): Snapshot {
        const core = this.#core;
        const snapshot = new SnapshotHandle(core, this.tick);
        if (!core.native.c.sage_sim_snapshot(core.sim, snapshot.pointerFor(core))) return snapshot;
        snapshot.dispose();
        throw core.simError();
    }

    restore(from: Snapshot | Uint8Array): { unverified: boolean } {
        const core = this.#core;
        const { c, memory } = core.native;
        const sim = core.requireSim();
        if (from instanceof SnapshotHandle) {
            const at = from.pointerFor(core);
            if (c.sage_sim_restore(sim, at)) throw core.simError();
            return { unverified: Boolean(c.sage_snapshot_is_unverified(at)) };
        }
        if (!(from instanceof Uint8Array))
            throw new SageError('invalid', 'restore takes a snapshot or a Uint8Array');
        const imported = new SnapshotHandle(core, 0);
        try {
            const at = imported.pointerFor(core);
            const failed = memory.scope(() =>
                c.sage_snapshot_import(at, sim, memory.temporaryBytes(from), from.length),
            );
            if (failed) throw core.simError();
            return this.restore(imported);
        } finally {
            imported.dispose();
        }
    }

    /** The one object for the spawn that has this id now. */
    #handle(id: number): EntityHandle | undefined {
        const { native, schema, sim } = this.#core;
        const self = (): Pointer => native.make('sage_entity', { sim, id });
        const ref = native.result('sage_ref', (result) => native.c.sage_entity_ref(result, self()));
        if (!ref.id) return undefined;
        const key = `${ref.sim} ${ref.serial} ${ref.id}`;
        const known = this.#handles.get(key)?.deref();
        if (known) return known;

        const handle = native.scope(() => {
            const owner = schema.classAt.get(native.c.sage_entity_class(self())) as Class;
            const chosenID = native.memory.optionalString(native.c.sage_entity_chosen_id(self()));
            return new EntityHandle(this.#core, ref, owner, chosenID);
        });
        this.#handles.set(key, new WeakRef(handle));
        if (this.#handles.size >= this.#pruneAt) {
            for (const [each, held] of this.#handles) if (!held.deref()) this.#handles.delete(each);
            this.#pruneAt = Math.max(FEWEST_HANDLES_TO_PRUNE, 2 * this.#handles.size);
        }
        return handle;
    }
}
