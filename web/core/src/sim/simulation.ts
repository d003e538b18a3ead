import type { Snapshot } from '../api/entities.js';
import type { Advance, Random } from '../api/simulation.js';
import { checkKeys, refuseExtra, strict } from '../arguments.js';
import { SageError, show } from '../errors.js';
import type { Pointer } from '../native/bindings.js';
import { named, type Class } from '../native/schema.js';
import { readID } from '../native/values.js';
import type { BaseEntity } from './entity.js';
import { Handle } from './handle.js';
import type { Host } from './host.js';
import { makeOverrides } from './overrides.js';
import { SeededRandom } from './random.js';
import { SnapshotHandle } from './snapshot.js';
import { ENTITY_ID_OFFSET, ENTITY_SIZE, Spawn } from './spawns.js';

interface LooseQuery {
    className?: string;
    tag?: string;
    withoutTag?: string;
    name?: string;
    behavior?: string;
}

type EntityType = abstract new () => object;

/** A host's simulation, and what its behaviors have as their context. The interfaces in api/ type it. */
export class SimulationHandle extends Handle {
    readonly random: Random;
    readonly #host: Host;

    constructor(host: Host) {
        super();
        this.#host = host;
        this.random = new SeededRandom(host);
        host.simulation = this;
    }

    get attached(): boolean {
        const { native, sim } = this.#host;
        return sim !== 0 && native.c.sage_sim_is_attached(sim) !== 0;
    }

    get tick(): number {
        const { native, sim } = this.#host;
        return sim && Number(native.c.sage_sim_tick(sim));
    }

    get dt(): number {
        return 1 / this.#host.native.c.sage_sim_step_rate(this.#host.requireSim());
    }

    get data(): unknown {
        return this.#host.data;
    }

    get hash(): string {
        const hash = this.#host.native.c.sage_sim_hash(this.#host.requireSim());
        return BigInt.asUintN(64, hash).toString(16).padStart(16, '0');
    }

    spawn(type: string | EntityType, second?: unknown, third?: unknown): BaseEntity {
        const host = this.#host;
        const { native } = host;
        const sim = host.requireSim();
        const owner = this.#class(type);
        let chosen = second as string | undefined;
        let state = third;
        if (typeof second === 'object' && second) {
            checkKeys(
                second,
                ['id', 'state'],
                "spawn's options",
                '. State comes third: spawn(class, id, state)',
            );
            refuseExtra('spawn with options', 2, [type, second, third]);
            ({ id: chosen, state } = second as { id?: string; state?: unknown });
        }
        const id = native.scope(() => {
            const result = native.memory.temporary(ENTITY_SIZE);
            const overrides = makeOverrides(native, owner, state);
            native.c.sage_sim_spawn(
                result,
                sim,
                owner.nameAt,
                native.memory.text(chosen, 'an id'),
                overrides,
            );
            return readID(native.memory.view, result + ENTITY_ID_OFFSET);
        });
        if (!id) throw host.simError();
        // A spawn hook may have despawned it.
        return (host.spawns.find(id) ?? new Spawn(host, id, -1, -1, owner, chosen ?? null)).entity;
    }

    despawn(which: BaseEntity | number | string): void {
        if (typeof which !== 'object') return this.getEntity(which)?.despawn();
        if (which?.$spawn?.host !== this.#host)
            throw new SageError('invalid', "despawn takes one of this simulation's entities, or an id");
        which.despawn();
    }

    getEntity(id: number | string | null, type?: string | EntityType): BaseEntity | undefined {
        const { native, sim, spawns } = this.#host;
        if (id !== null && id !== undefined && typeof id !== 'string' && !Number.isSafeInteger(id))
            throw new SageError('invalid', `an id is a string or a whole number, not ${show(id)}`);
        if (typeof type === 'string') this.#class(type);
        if (!sim || !id) return undefined;
        const find = (result: Pointer): void =>
            native.c.sage_sim_find_id(result, sim, native.text(id as string));
        const entity = spawns.entity(typeof id === 'string' ? native.result('sage_entity', find).id : id);
        const fits =
            typeof type === 'function' ? entity instanceof type : type === undefined || entity?.is(type);
        return fits ? entity : undefined;
    }

    query(query?: LooseQuery): BaseEntity[] {
        const { native, schema, sim, spawns } = this.#host;
        if (query !== undefined)
            checkKeys(query, ['className', 'tag', 'withoutTag', 'name', 'behavior'], 'a query');
        if (query?.className !== undefined) schema.class(query.className);
        const behavior =
            query?.behavior === undefined
                ? 0
                : named(schema.behaviors.values(), query.behavior, 'the game has no behavior').at;
        if (!sim) return [];
        return native.scope(() => {
            const find = (ids: Pointer, capacity: number): number =>
                native.c.sage_sim_find(sim, native.make('sage_query', { ...query, behavior }), ids, capacity);
            const count = find(0, 0);
            const ids = native.memory.temporary(8 * count);
            if (count) find(ids, count);
            const found: BaseEntity[] = [];
            for (let i = 0; i < count; i++)
                found.push(spawns.find(readID(native.memory.view, ids + 8 * i))!.entity);
            return found;
        });
    }

    getEntitiesByTag(tag: string): BaseEntity[] {
        return this.query({ tag: requireText(tag, 'a tag') });
    }

    getEntitiesByName(name: string): BaseEntity[] {
        return this.query({ name: requireText(name, 'a name') });
    }

    getEntitiesByClass(type: string | EntityType): BaseEntity[] {
        return this.query({ className: this.#class(type).name });
    }

    step(): void {
        this.#run((sim) => this.#host.native.c.sage_sim_step(sim));
    }

    runStepsForElapsedTime(seconds: number): Advance {
        const { native } = this.#host;
        if (!Number.isFinite(seconds) || seconds < 0)
            throw new SageError('invalid', `elapsed time must be seconds from 0 up, not ${show(seconds)}`);
        return native.result('sage_advance', (at) =>
            this.#run((sim) => native.c.sage_sim_advance(sim, seconds, at)),
        );
    }

    attach(): void {
        const host = this.#host;
        host.checkSim(() => host.native.c.sage_sim_attach(host.requireSim()));
    }

    detach(): void {
        const host = this.#host;
        host.checkSim(() => host.native.c.sage_sim_detach(host.requireSim()));
    }

    snapshot(into?: Snapshot): Snapshot {
        const host = this.#host;
        if (into !== undefined && !(into instanceof SnapshotHandle && into.isIn(host.native)))
            throw new SageError('invalid', 'a snapshot can only be taken into one of the same simulation');
        const snapshot = into ?? new SnapshotHandle(host);
        if (host.native.c.sage_sim_snapshot(host.requireSim(), snapshot.pointer)) {
            if (!into) snapshot.dispose();
            throw host.simError();
        }
        snapshot.tick = this.tick;
        return snapshot;
    }

    restore(from: Snapshot | Uint8Array): { unverified: boolean } {
        const host = this.#host;
        const { c, memory } = host.native;
        const sim = host.requireSim();
        if (from instanceof SnapshotHandle && from.isIn(host.native)) {
            if (c.sage_sim_restore(sim, from.pointer)) throw host.simError();
            return { unverified: Boolean(c.sage_snapshot_is_unverified(from.pointer)) };
        }
        // Another simulation's snapshot is in another memory.
        const bytes = from instanceof Uint8Array ? from : (from as Partial<Snapshot> | undefined)?.export?.();
        if (!bytes) throw new SageError('invalid', 'restore takes a snapshot or a Uint8Array');
        const imported = new SnapshotHandle(host);
        try {
            host.checkSim(() =>
                c.sage_snapshot_import(imported.pointer, sim, memory.temporaryBytes(bytes), bytes.length),
            );
            return this.restore(imported);
        } finally {
            imported.dispose();
        }
    }

    #run(call: (sim: Pointer) => number): void {
        const host = this.#host;
        const sim = host.requireSim();
        host.deliver(
            host.native.c.sage_sim_bus(sim),
            () => call(sim),
            () => host.simError(),
        );
    }

    #class(type: string | EntityType): Class {
        const { schema } = this.#host;
        if (typeof type !== 'function') return schema.class(type);
        const found = schema.classOfType.get(type);
        if (!found) throw new SageError('not_found', `the class ${type.name} is not in the game's table`);
        return found;
    }
}
strict(SimulationHandle);

function requireText(text: unknown, what: string): string {
    if (typeof text !== 'string')
        throw new SageError('invalid', `${what} must be a string, not ${show(text)}`);
    return text;
}
