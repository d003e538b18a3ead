// What the generated behaviors use to call the engine: it checks each argument, and converts it.
import type { FieldInfo, Kind } from '../api/values.js';
import { refuseExtra } from '../arguments.js';
import { SageError, show } from '../errors.js';
import type { Functions, Pointer, Records } from '../native/bindings.js';
import { codecOf, PARTIAL, readID, writeValue } from '../native/values.js';
import type { BaseEntity } from '../sim/entity.js';
import type { Host } from '../sim/host.js';
import { ENTITY_ID_OFFSET, type Spawn } from '../sim/spawns.js';

/** Answers that a query has room for at first. */
const FIRST_CAPACITY = 16;
const VECTORS = new Set(['sage_vec2', 'sage_vec3', 'sage_vec4', 'sage_quat']);
const scalars = new Map<Kind, FieldInfo>();

function scalarField(kind: Kind): FieldInfo {
    let field = scalars.get(kind);
    if (!field) {
        const type = { name: kind, kind, size: 8, fields: [], enumerators: new Map<string, number>() };
        scalars.set(kind, (field = { name: '', type, offset: 0, size: 8, count: 0 }));
    }
    return field;
}

/** In C a volume of zero means the default, and a position needs a place that says so. */
function adjustSound(sound: Partial<Records['sage_sound_desc']>): object {
    const place = sound.place ?? (sound.position && 'at_position');
    return { ...sound, place, volume: sound.volume === 0 ? -1 : sound.volume };
}

export class Call {
    readonly c: Functions;

    private constructor(
        private readonly host: Host,
        private readonly spawn: Spawn | undefined,
        private readonly name: string,
    ) {
        this.c = host.native.c;
    }

    /** `holder` is an entity or one of its behaviors. */
    static onEntity<T>(
        holder: object,
        name: string,
        most: number,
        given: IArguments,
        use: (call: Call) => T,
    ): T {
        refuseExtra(name, most, given);
        const spawn = (holder as BaseEntity).$spawn.require();
        return spawn.host.native.scope(() => use(new Call(spawn.host, spawn, name)));
    }

    static onSim<T>(host: Host, name: string, most: number, given: IArguments, use: (call: Call) => T): T {
        refuseExtra(name, most, given);
        return host.native.scope(() => use(new Call(host, undefined, name)));
    }

    self(): Pointer {
        return this.spawn!.self();
    }

    sim(): Pointer {
        return this.host.requireSim();
    }

    scalar(kind: Kind, value: unknown, name: string): never {
        const { memory } = this.host.native;
        const codec = codecOf(scalarField(kind));
        const at = memory.temporary(8);
        writeValue(memory, codec, at, value, this.#path(name));
        const read = codec.read(memory, at);
        return (kind === 'id' ? BigInt(read as number) : read) as never;
    }

    text(value: unknown, name: string, optional = false): Pointer {
        if (typeof value !== 'string' && !(optional && value === undefined))
            throw new SageError('invalid', `${this.#path(name)} must be a string, not ${show(value)}`);
        return this.host.native.text(value);
    }

    word(words: readonly string[], value: unknown, name: string): number {
        if (words.includes(value as string)) return words.indexOf(value as string);
        throw new SageError(
            'invalid',
            `${this.#path(name)} must be one of ${words.join(', ')}, not ${show(value)}`,
        );
    }

    entity(value: unknown, name: string): Pointer {
        const spawn = (value as Partial<BaseEntity> | undefined)?.$spawn;
        if (spawn?.host === this.host) return spawn.require().self();
        throw new SageError(
            'invalid',
            `${this.#path(name)} must be an entity of the same simulation, not ${show(value)}`,
        );
    }

    /** A vector must be whole. In any other struct, what is left out is zero. */
    struct(record: keyof Records, value: unknown, name: string): Pointer {
        const { native } = this.host;
        const at = native.make(record);
        const given =
            record === 'sage_sound_desc' && typeof value === 'object' && value ? adjustSound(value) : value;
        writeValue(
            native.memory,
            codecOf(native.record(record)),
            at,
            given,
            this.#path(name),
            VECTORS.has(record) ? undefined : PARTIAL,
        );
        return at;
    }

    check(status: number): void {
        if (status) throw this.host.simError();
    }

    /** For a call that returns or fills a struct. */
    result(record: keyof Records, call: (at: Pointer) => void): never {
        return this.host.native.result(record, call) as never;
    }

    entityResult(call: (at: Pointer) => void): never {
        const { native, spawns } = this.host;
        const at = native.make('sage_entity');
        call(at);
        return spawns.entity(readID(native.memory.view, at + ENTITY_ID_OFFSET)) as never;
    }

    /** For a query that writes some of its answers and returns how many there are. With "id" they are entities. */
    list(record: keyof Records | 'id', call: (at: Pointer, capacity: number) => number): never[] {
        const { native, spawns } = this.host;
        const size = record === 'id' ? 8 : native.sizeOf(record);
        // A query that makes no sense finds nothing, and leaves only an error to tell by.
        const error = this.c.sage_sim_error(this.sim());
        native.write('sage_error', error, { status: 0 });
        let at = native.memory.temporary(size * FIRST_CAPACITY);
        const count = call(at, FIRST_CAPACITY);
        this.check(count ? 0 : native.memory.word(error));
        if (count > FIRST_CAPACITY) call((at = native.memory.temporary(size * count)), count);
        const read = (item: Pointer): unknown =>
            record === 'id' ? spawns.entity(readID(native.memory.view, item)) : native.read(record, item);
        return Array.from({ length: count }, (_, i) => read(at + i * size)).filter(Boolean) as never[];
    }

    #path(name: string): string {
        return `${this.name}'s ${name}`;
    }
}
