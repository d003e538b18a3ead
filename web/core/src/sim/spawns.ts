import { SageError } from '../errors.js';
import type { Pointer } from '../native/bindings.js';
import type { Behavior, Class } from '../native/schema.js';
import { writeID } from '../native/values.js';
import { EntityHandle, type BaseEntity } from './entity.js';
import type { Host } from './host.js';

/** A `sage_entity`, which is read and written too often to go through its record. */
export const ENTITY_SIZE = 16;
export const ENTITY_ID_OFFSET = 8;
/** The low bits of an id, as `sg_id_slot`. */
export const SLOT_MASK = 0xffffff;

const FEWEST_TO_PRUNE = 1024;

/** What TypeScript knows of one spawn. It never stands for another, whatever restores happen. */
export class Spawn {
    readonly entity: BaseEntity;
    /** The object of each behavior that has been asked for, in attachment order. */
    readonly holders: (object | undefined)[] = [];
    /** Code outside the simulation has been given it, and may keep it. */
    exposed = false;
    /** Should a restore bring its entity back, that gets a new `Spawn`. */
    forgotten = false;

    constructor(
        readonly host: Host,
        readonly id: number,
        readonly serial: number,
        readonly simNumber: number,
        readonly owner: Class,
        readonly chosenID: string | null,
    ) {
        this.entity = owner.create?.(this) ?? new EntityHandle(this);
    }

    get name(): string {
        return this.chosenID ?? `${this.owner.name}#${this.id}`;
    }

    /** Whether its state can be reached, as it also can while its despawn hooks run. */
    get exists(): boolean {
        const { host } = this;
        return (
            host.sim !== 0 &&
            host.native.unwatched.sg_web_is_spawn(this.#brief(), this.serial, this.simNumber) !== 0
        );
    }

    get alive(): boolean {
        return this.exists && this.host.native.unwatched.sage_entity_is_alive(this.#brief()) !== 0;
    }

    /** Throws unless it exists. */
    require(): this {
        if (!this.exists) throw new SageError('not_found', `${this.name} no longer exists`);
        return this;
    }

    /** A temporary `sage_entity`. Each call needs its own, since C may overwrite an argument's copy. */
    self(): Pointer {
        return this.host.spawns.temporary(this.id);
    }

    /** Throws if it is gone. */
    state(behavior: Behavior): Pointer {
        return this.require().host.native.unwatched.sage_entity_get(this.#brief(), behavior.at);
    }

    /** Throws if it is gone, or if no behavior may write now. */
    mutableState(behavior: Behavior): Pointer {
        const at = this.require().host.native.c.sage_entity_mutate(this.#brief(), behavior.at);
        if (!at) throw this.host.simError();
        return at;
    }

    /** Runs a call that takes the entity, and throws its failure. */
    change(call: (self: Pointer) => number): void {
        this.require().host.checkSim(() => call(this.self()));
    }

    #brief(): Pointer {
        return this.host.spawns.brief(this.id);
    }
}

/** Keeps one `Spawn`, and so one object, for each spawn that TypeScript has met. */
export class Spawns {
    readonly #host: Host;
    readonly #scratch: Pointer;
    readonly #bySlot: (Spawn | undefined)[] = [];
    /** Those whose slot another has taken. A restore can bring them back. */
    readonly #displaced = new Map<string, WeakRef<Spawn>>();
    #pruneAt = FEWEST_TO_PRUNE;

    constructor(host: Host) {
        this.#host = host;
        this.#scratch = host.native.scratch;
    }

    /** A `sage_entity` for one call that runs no callback. */
    brief(id: number): Pointer {
        return this.#write(this.#scratch, id);
    }

    temporary(id: number): Pointer {
        return this.#write(this.#host.native.memory.temporary(ENTITY_SIZE), id);
    }

    /** The spawn that has this id now. */
    find(id: number): Spawn | undefined {
        const host = this.#host;
        const { sim } = host;
        if (!sim || !id) return undefined;
        const c = host.native.unwatched;
        const serial = c.sg_web_serial(this.brief(id));
        if (!serial) return undefined;
        const simNumber = c.sg_web_sim_number(sim);
        const slot = id & SLOT_MASK;
        let spawn = this.#bySlot[slot];
        if (spawn?.serial !== serial || spawn.simNumber !== simNumber) {
            if (spawn) this.#displace(spawn);
            const earlier = this.#displaced.size
                ? this.#displaced.get(`${simNumber} ${serial}`)?.deref()
                : undefined;
            spawn = this.#bySlot[slot] = earlier ?? this.#create(id, serial, simNumber);
        }
        spawn.exposed ||= !host.running;
        return spawn;
    }

    /** Makes this the one that `find` gives for its id. */
    put(spawn: Spawn): void {
        this.#bySlot[spawn.id & SLOT_MASK] = spawn;
    }

    /** The same as `find`, but none whose despawn has begun. */
    entity(id: number): BaseEntity | undefined {
        const spawn = this.find(id);
        return spawn?.alive ? spawn.entity : undefined;
    }

    #write(at: Pointer, id: number): Pointer {
        const { sim } = this.#host;
        const { view } = this.#host.native.memory;
        view.setUint32(at, sim, true);
        writeID(view, at + ENTITY_ID_OFFSET, id);
        return at;
    }

    #create(id: number, serial: number, simNumber: number): Spawn {
        const { native, schema } = this.#host;
        const owner = schema.classAt.get(native.unwatched.sage_entity_class(this.brief(id))) as Class;
        const chosenID = native.memory.optionalString(native.unwatched.sage_entity_chosen_id(this.brief(id)));
        return new Spawn(this.#host, id, serial, simNumber, owner, chosenID);
    }

    #displace(spawn: Spawn): void {
        // Behaviors keep no object between callbacks, and a weak reference costs more than a spawn.
        spawn.forgotten = !spawn.exposed;
        if (spawn.forgotten) return;
        this.#displaced.set(`${spawn.simNumber} ${spawn.serial}`, new WeakRef(spawn));
        if (this.#displaced.size < this.#pruneAt) return;
        for (const [key, held] of this.#displaced) if (!held.deref()) this.#displaced.delete(key);
        this.#pruneAt = Math.max(FEWEST_TO_PRUNE, 2 * this.#displaced.size);
    }
}
