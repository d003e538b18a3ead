// Values described by field tables, to and from a game's memory.
import type { FieldInfo, Kind, TypeInfo } from '../api/values.js';
import { SageError, show, type ErrorCode } from '../errors.js';
import { scope } from '../sim/scope.js';
import type { Spawn } from '../sim/spawns.js';
import type { Pointer } from './bindings.js';
import { decode, encode, type Bytes, type Memory } from './memory.js';
import { enumName, samples } from './types.js';

/** The names of the types that stand for TypeScript's own forms of value. The level reader knows them too. */
export const FORMS = {
    /** `{ value }`, for a string or array where C needs a struct. */
    box: 'ts:box',
    /** `{ present, value }` */
    optional: 'ts:optional',
    nullable: 'ts:nullable',
    /** `{ length, items }` */
    list: 'ts:list',
    tuple: 'ts:tuple',
    entity: 'ts:entity',
    /** A byte that stands for undefined. */
    nothing: 'ts:nothing',
} as const;

/** Hears of each stretch of bytes that a value gave. */
export type Written = (at: Pointer, size: number) => void;

/** Lets parts be left out, with nobody to tell. */
export const PARTIAL: Written = () => undefined;

/** `at` is the address of the field itself. */
export interface Codec {
    /** Undefined is a value of it, and does not mean that it is left out. */
    readonly clears?: boolean;
    /** A frozen copy. */
    read(memory: Bytes, at: Pointer): unknown;
    /** Refuses what the field cannot hold exactly, floats' rounding aside. With `written`, parts may be left out. */
    write(memory: Memory, at: Pointer, value: unknown, written?: Written): void;
}

/** What a codec throws. Each enclosing one adds to the path. */
class Misfit extends Error {
    path = '';

    constructor(
        complaint: string,
        readonly code: ErrorCode = 'invalid',
    ) {
        super(complaint);
    }
}

function mustBe(wanted: string, value: unknown): Misfit {
    return new Misfit(`must be ${wanted}, not ${show(value)}`);
}

function inside(step: string, error: unknown): unknown {
    if (error instanceof Misfit) error.path = step + error.path;
    return error;
}

export function sizeOfField({ size, count }: FieldInfo): number {
    return size * (count || 1);
}

const elements = new WeakMap<FieldInfo, FieldInfo>();

/** One element of an array. */
export function elementOf(field: FieldInfo): FieldInfo {
    let element = elements.get(field);
    if (!element) elements.set(field, (element = { ...field, offset: 0, count: 0 }));
    return element;
}

export function readID(view: DataView, at: Pointer): number {
    return view.getUint32(at, true) + view.getUint32(at + 4, true) * 2 ** 32;
}

export function writeID(view: DataView, at: Pointer, id: number): void {
    view.setUint32(at, id, true);
    view.setUint32(at + 4, id / 2 ** 32, true);
}

// ---- Scalars ----

function leaf(size: number, read: Codec['read'], write: Codec['write']): Codec {
    return {
        read,
        write(memory, at, value, written) {
            write(memory, at, value);
            written?.(at, size);
        },
    };
}

function number(value: unknown): number {
    if (typeof value !== 'number') throw mustBe('a number', value);
    return value;
}

function whole(value: unknown, low: number, high: number): number {
    if (typeof value === 'bigint' && value >= low && value <= high) return Number(value);
    if (Number.isInteger(value) && (value as number) >= low && (value as number) <= high)
        return value as number;
    throw mustBe(`a whole number from ${low} to ${high}`, value);
}

function long(value: unknown, low: bigint, high: bigint): bigint {
    const given = Number.isSafeInteger(value) ? BigInt(value as number) : value;
    if (typeof given === 'bigint' && given >= low && given <= high) return given;
    throw mustBe(`a whole number from ${low} to ${high}`, value);
}

function flag(value: unknown): number {
    if (typeof value !== 'boolean') throw mustBe('true or false', value);
    return Number(value);
}

/** An entity will do for its id. If a restore has given that id to another, it is zero. */
function id(memory: Memory, value: unknown): number {
    const spawn = (value as { $spawn?: Spawn } | null | undefined)?.$spawn;
    if (!spawn) return whole(value, 0, Number.MAX_SAFE_INTEGER);
    if (
        spawn.host.native.closed ||
        spawn.host.native.memory !== memory ||
        (scope.host ?? spawn.host) !== spawn.host
    )
        throw new Misfit('must be an entity of the same simulation');
    return spawn.exists || !spawn.host.spawns.find(spawn.id) ? spawn.id : 0;
}

// prettier-ignore
const SCALARS: Partial<Record<Kind, Codec>> = {
    bool: leaf(1, (m, at) => m.view.getUint8(at) !== 0, (m, at, v) => m.view.setUint8(at, flag(v))),
    i8: leaf(1, (m, at) => m.view.getInt8(at), (m, at, v) => m.view.setInt8(at, whole(v, -0x80, 0x7f))),
    u8: leaf(1, (m, at) => m.view.getUint8(at), (m, at, v) => m.view.setUint8(at, whole(v, 0, 0xff))),
    i16: leaf(2, (m, at) => m.view.getInt16(at, true), (m, at, v) => m.view.setInt16(at, whole(v, -0x8000, 0x7fff), true)),
    u16: leaf(2, (m, at) => m.view.getUint16(at, true), (m, at, v) => m.view.setUint16(at, whole(v, 0, 0xffff), true)),
    i32: leaf(4, (m, at) => m.view.getInt32(at, true), (m, at, v) => m.view.setInt32(at, whole(v, -0x80000000, 0x7fffffff), true)),
    u32: leaf(4, (m, at) => m.view.getUint32(at, true), (m, at, v) => m.view.setUint32(at, whole(v, 0, 0xffffffff), true)),
    i64: leaf(8, (m, at) => m.view.getBigInt64(at, true), (m, at, v) => m.view.setBigInt64(at, long(v, -(1n << 63n), (1n << 63n) - 1n), true)),
    u64: leaf(8, (m, at) => m.view.getBigUint64(at, true), (m, at, v) => m.view.setBigUint64(at, long(v, 0n, (1n << 64n) - 1n), true)),
    f32: leaf(4, (m, at) => m.view.getFloat32(at, true), (m, at, v) => m.view.setFloat32(at, number(v), true)),
    f64: leaf(8, (m, at) => m.view.getFloat64(at, true), (m, at, v) => m.view.setFloat64(at, number(v), true)),
    id: leaf(8, (m, at) => readID(m.view, at), (m, at, v) => writeID(m.view, at, id(m, v))),
};

const ENTITY: Codec = {
    clears: true,
    ...leaf(
        8,
        ({ view, entity }, at) => (entity ? entity(readID(view, at)) : readID(view, at)),
        (memory, at, value) => writeID(memory.view, at, id(memory, value ?? 0)),
    ),
};

function utf8(value: unknown): Uint8Array {
    if (typeof value !== 'string') throw new Misfit('must be a string');
    if (value.includes('\0')) throw new Misfit('must not contain a NUL character');
    return encode(value, 'text');
}

/** A `const char *` in one of the engine's structs. What it points to is temporary. */
const TEXT = leaf(
    4,
    (memory, at) => {
        const text = memory.view.getUint32(at, true);
        return text ? decode(memory.bytes.subarray(text)) : null;
    },
    (memory, at, value) => {
        const text = value === null ? 0 : memory.temporaryBytes(utf8(value));
        memory.view.setUint32(at, text, true);
    },
);

function stringCodec(size: number): Codec {
    return leaf(
        size,
        (memory, at) => decode(memory.bytes.subarray(at, at + size)),
        (memory, at, value) => {
            const bytes = utf8(value);
            if (bytes.length >= size)
                throw new Misfit(`holds ${size - 1} bytes, and was given ${bytes.length}`, 'limit');
            memory.bytes.fill(0, at, at + size).set(bytes, at);
        },
    );
}

function enumCodec(type: TypeInfo): Codec {
    return leaf(
        4,
        (memory, at) => {
            const value = memory.view.getInt32(at, true);
            return enumName(type, value) ?? String(value);
        },
        (memory, at, value) => {
            const known = type.enumerators.get(value as string);
            if (known === undefined) throw mustBe(`one of ${[...type.enumerators.keys()].join(', ')}`, value);
            memory.view.setInt32(at, known, true);
        },
    );
}

// ---- Values made of others ----

interface Part {
    readonly codec: Codec;
    readonly offset: number;
}

function partOf(field: FieldInfo): Part {
    return { codec: codecOf(field), offset: field.offset };
}

function readItems(memory: Bytes, at: Pointer, count: number, part: (index: number) => Part): unknown {
    const items = [];
    for (let i = 0; i < count; i++) {
        const { codec, offset } = part(i);
        items.push(codec.read(memory, at + offset));
    }
    return Object.freeze(items);
}

function writeItems(
    memory: Memory,
    at: Pointer,
    items: unknown[],
    part: (index: number) => Part,
    written?: Written,
): void {
    for (let i = 0; i < items.length; i++) {
        const { codec, offset } = part(i);
        try {
            if (!written || items[i] !== undefined) codec.write(memory, at + offset, items[i], written);
        } catch (error) {
            throw inside(`[${i}]`, error);
        }
    }
}

function elementsOf(field: FieldInfo, start: number): (index: number) => Part {
    const codec = codecOf(elementOf(field));
    return (index) => ({ codec, offset: start + index * field.size });
}

function arrayCodec(count: number, part: (index: number) => Part): Codec {
    return {
        read: (memory, at) => readItems(memory, at, count, part),
        write(memory, at, value, written) {
            if (!Array.isArray(value) || value.length > count || (!written && value.length < count)) {
                const wanted = `an array of ${written ? 'at most ' : ''}${count}`;
                throw mustBe(wanted, Array.isArray(value) ? value.length : value);
            }
            writeItems(memory, at, value, part, written);
        },
    };
}

/**
 * Returns what empties the places of a list, or of an optional value. An empty place holds the sample that gave it its
 * type, or else zeros. So equal lists hash alike, and what a level or an old save leaves out of an item has a value.
 */
export function clearer(type: TypeInfo): (memory: Memory, at: Pointer, places: number) => void {
    const item = type.name === FORMS.list ? elementOf(type.fields[1]!) : type.fields[1]!;
    const size = sizeOfField(item);
    let blank: Uint8Array | undefined;
    return (memory, at, places) => {
        if (!samples.has(type)) return void memory.bytes.fill(0, at, at + places * size);
        blank ??= memory.scope(() => {
            const from = memory.temporary(size);
            writeValue(memory, codecOf(item), from, samples.get(type), 'the sample');
            return memory.copy(from, size);
        });
        for (let i = 0; i < places; i++) memory.bytes.set(blank, at + i * size);
    };
}

function listCodec(type: TypeInfo): Codec {
    const items = type.fields[1]!;
    const part = elementsOf(items, items.offset);
    const clear = clearer(type);
    return {
        read: (memory, at) =>
            readItems(memory, at, Math.min(memory.view.getUint32(at, true), items.count), part),
        write(memory, at, value, written) {
            if (!Array.isArray(value)) throw mustBe('an array', value);
            if (value.length > items.count)
                throw new Misfit(`holds ${items.count} items, and was given ${value.length}`, 'limit');
            clear(memory, at + items.offset, items.count);
            memory.view.setUint32(at, value.length, true);
            writeItems(memory, at, value, part, written && PARTIAL);
            written?.(at, type.size);
        },
    };
}

function optionalCodec(type: TypeInfo): Codec {
    const { codec, offset } = partOf(type.fields[1]!);
    const holdsNull = type.fields[1]!.type.name === FORMS.nullable;
    const absent = type.name === FORMS.nullable ? null : undefined;
    const clear = clearer(type);
    return {
        clears: true,
        read: (memory, at) => (memory.view.getUint8(at) ? codec.read(memory, at + offset) : absent),
        write(memory, at, value, written) {
            const present = value !== undefined && (value !== null || holdsNull);
            clear(memory, at + offset, 1);
            memory.view.setUint8(at, Number(present));
            if (present) codec.write(memory, at + offset, value, written && PARTIAL);
            written?.(at, type.size);
        },
    };
}

function structCodec({ fields }: Pick<TypeInfo, 'fields'>): Codec {
    const members = fields.map((field) => ({ name: field.name, ...partOf(field) }));
    const names = new Set(fields.map((field) => field.name));
    return {
        read(memory, at) {
            if (!members.length) return undefined;
            const value: Record<string, unknown> = {};
            for (const { name, codec, offset } of members) {
                const member = codec.read(memory, at + offset);
                if (member !== undefined) value[name] = member;
            }
            return Object.freeze(value);
        },
        write(memory, at, value, written) {
            if (value === undefined && !members.length) return;
            if (typeof value !== 'object' || !value || Array.isArray(value))
                throw mustBe(members.length ? 'an object' : 'left out', value);
            for (const key of Object.keys(value)) {
                if (!names.has(key))
                    throw new Misfit(
                        `has no field "${key}"; it has ${[...names].join(', ') || 'none'}`,
                        'not_found',
                    );
            }
            for (const { name, codec, offset } of members) {
                const member = (value as Record<string, unknown>)[name];
                try {
                    if (!written || member !== undefined || (codec.clears && name in value))
                        codec.write(memory, at + offset, member, written);
                } catch (error) {
                    throw inside(`.${name}`, error);
                }
            }
        },
    };
}

/** Whole vectors are most of what a step hands to C, so they skip the look-ups of `structCodec`. */
function vectorCodec(type: TypeInfo): Codec {
    const general = structCodec(type);
    const count = type.fields.length;
    return {
        read({ view }, at) {
            const [x, y, z] = [
                view.getFloat32(at, true),
                view.getFloat32(at + 4, true),
                view.getFloat32(at + 8, true),
            ];
            return Object.freeze(count === 3 ? { x, y, z } : { x, y, z, w: view.getFloat32(at + 12, true) });
        },
        write(memory, at, value, written) {
            const { x, y, z, w } = (value ?? {}) as Record<string, unknown>;
            const isWhole =
                typeof x === 'number' &&
                typeof y === 'number' &&
                typeof z === 'number' &&
                (count === 3 || typeof w === 'number');
            if (!isWhole || Object.keys(value!).length !== count)
                return general.write(memory, at, value, written);
            const { view } = memory;
            view.setFloat32(at, x, true);
            view.setFloat32(at + 4, y, true);
            view.setFloat32(at + 8, z, true);
            if (count === 4) view.setFloat32(at + 12, w as number, true);
            written?.(at, type.size);
        },
    };
}

function isVector({ fields }: TypeInfo): boolean {
    return /^xyzw?$/.test(
        fields.map(({ name, type, count }) => (type.kind === 'f32' && !count ? name : '-')).join(''),
    );
}

function makeCodec(field: FieldInfo): Codec {
    const { type } = field;
    if (field.count) return arrayCodec(field.count, elementsOf(field, 0));
    // prettier-ignore
    switch (type.name) {
        case FORMS.box: return codecOf(type.fields[0]!);
        case FORMS.optional:
        case FORMS.nullable: return optionalCodec(type);
        case FORMS.list: return listCodec(type);
        case FORMS.tuple: return arrayCodec(type.fields.length, (index) => partOf(type.fields[index]!));
        case FORMS.entity: return ENTITY;
        case FORMS.nothing: return NOTHING;
    }
    // prettier-ignore
    switch (type.kind) {
        case 'enum': return enumCodec(type);
        case 'string': return stringCodec(field.size);
        case 'text': return TEXT;
        default: return SCALARS[type.kind] ?? (isVector(type) ? vectorCodec(type) : structCodec(type));
    }
}

const NOTHING = structCodec({ fields: [] });
const codecs = new WeakMap<FieldInfo, Codec>();

export function codecOf(field: FieldInfo): Codec {
    let codec = codecs.get(field);
    if (!codec) codecs.set(field, (codec = makeCodec(field)));
    return codec;
}

/** `codec.write`, which on failure throws a `SageError` that starts with `path`. */
export function writeValue(
    memory: Memory,
    codec: Codec,
    at: Pointer,
    value: unknown,
    path: string,
    written?: Written,
): void {
    try {
        codec.write(memory, at, value, written);
    } catch (error) {
        throw error instanceof Misfit
            ? new SageError(error.code, `${path}${error.path} ${error.message}`)
            : error;
    }
}
