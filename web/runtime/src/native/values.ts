// Values described by field tables, to and from a game's memory.
import type { FieldInfo, Kind } from '../api/values.js';
import { SageError } from '../errors.js';
import type { Pointer } from './bindings.js';
import { encode, type Memory } from './memory.js';
import { enumName } from './types.js';

/** A frozen copy of the field of the struct at `base`. */
export function readValue(memory: Memory, field: FieldInfo, base: Pointer): unknown {
    const at = base + field.offset;
    if (!field.count) return readOne(memory, field, at);
    const items = Array.from({ length: field.count }, (_, i) => readOne(memory, field, at + i * field.size));
    return Object.freeze(items);
}

function readOne(memory: Memory, { type, size }: FieldInfo, at: Pointer): unknown {
    const view = memory.view;
    // prettier-ignore
    switch (type.kind) {
        case 'bool': return view.getUint8(at) !== 0;
        case 'i8': return view.getInt8(at);
        case 'i16': return view.getInt16(at, true);
        case 'i32': return view.getInt32(at, true);
        case 'i64': return view.getBigInt64(at, true);
        case 'u8': return view.getUint8(at);
        case 'u16': return view.getUint16(at, true);
        case 'u32': return view.getUint32(at, true);
        case 'u64': return view.getBigUint64(at, true);
        case 'f32': return view.getFloat32(at, true);
        case 'f64': return view.getFloat64(at, true);
        case 'id': return view.getUint32(at, true) + view.getUint32(at + 4, true) * 2 ** 32;
        case 'enum': return enumName(type, view.getInt32(at, true)) ?? String(view.getInt32(at, true));
        case 'string': return memory.string(at, size);
        case 'text': return memory.optionalString(memory.word(at));
    }
    if (!type.fields.length) return undefined;
    const value: Record<string, unknown> = {};
    for (const member of type.fields) value[member.name] = readValue(memory, member, at);
    return Object.freeze(value);
}

/** A number, flag, enum or string inside a value, and where it goes. */
export interface Leaf {
    readonly field: FieldInfo;
    readonly offset: number;
    readonly value: unknown;
    readonly path: string;
}

function invalid(path: string, wanted: string, value: unknown): SageError {
    const shown =
        typeof value === 'object' && value ? (Array.isArray(value) ? 'an array' : 'an object') : value;
    const text = typeof value === 'string' ? JSON.stringify(value.slice(0, 80)) : String(shown);
    return new SageError('invalid', `${path} must be ${wanted}, not ${text}`);
}

/** The leaves that a value gives. Unless `partial`, it must give them all. */
export function* leavesOf(
    field: FieldInfo,
    value: unknown,
    path: string,
    partial: boolean,
    base = 0,
): Generator<Leaf> {
    const offset = base + field.offset;
    const { kind, fields } = field.type;
    if (value === undefined && (partial || (kind === 'struct' && !fields.length))) return;
    if (field.count) {
        if (!Array.isArray(value) || value.length > field.count || (!partial && value.length < field.count)) {
            const wanted = `an array of ${partial ? 'at most ' : ''}${field.count}`;
            throw invalid(path, wanted, Array.isArray(value) ? value.length : value);
        }
        for (const [i, item] of (value as unknown[]).entries()) {
            yield* leavesOf(
                { ...field, count: 0, offset: i * field.size },
                item,
                `${path}[${i}]`,
                partial,
                offset,
            );
        }
    } else if (kind === 'struct' || fields.length) {
        if (typeof value !== 'object' || !value || Array.isArray(value)) {
            throw invalid(path, fields.length ? 'an object' : 'left out', value);
        }
        const unknown = Object.keys(value).find((key) => !fields.some((member) => member.name === key));
        if (unknown !== undefined) {
            const known = fields.map((member) => member.name).join(', ') || 'none';
            throw new SageError('not_found', `${path} has no field "${unknown}"; it has ${known}`);
        }
        for (const member of fields) {
            const item = (value as Record<string, unknown>)[member.name];
            yield* leavesOf(member, item, `${path}.${member.name}`, partial, offset);
        }
    } else {
        yield { field, offset, value, path };
    }
}

const RANGES: Partial<Record<Kind, readonly [bigint, bigint]>> = {
    i8: [-0x80n, 0x7fn],
    i16: [-0x8000n, 0x7fffn],
    i32: [-0x80000000n, 0x7fffffffn],
    i64: [-(1n << 63n), (1n << 63n) - 1n],
    u8: [0n, 0xffn],
    u16: [0n, 0xffffn],
    u32: [0n, 0xffffffffn],
    u64: [0n, (1n << 64n) - 1n],
    id: [0n, BigInt(Number.MAX_SAFE_INTEGER)],
};

function writeInteger(memory: Memory, { field, value, path }: Leaf, at: Pointer): void {
    const [low, high] = RANGES[field.type.kind] ?? [0n, 0n];
    const whole = Number.isSafeInteger(value) ? BigInt(value as number) : value;
    if (typeof whole !== 'bigint' || whole < low || whole > high) {
        throw invalid(path, `a whole number from ${low} to ${high}`, value);
    }
    if (field.size === 8) memory.view.setBigInt64(at, whole, true);
    else if (field.size === 4) memory.view.setInt32(at, Number(whole), true);
    else if (field.size === 2) memory.view.setInt16(at, Number(whole), true);
    else memory.view.setInt8(at, Number(whole));
}

/** Refuses what the field cannot hold exactly, floats' rounding aside. Text pointers are temporary. */
export function writeLeaf(memory: Memory, leaf: Leaf, at: Pointer): void {
    const { field, value, path } = leaf;
    switch (field.type.kind) {
        case 'bool':
            if (typeof value !== 'boolean') throw invalid(path, 'true or false', value);
            return memory.view.setUint8(at, Number(value));
        case 'f32':
        case 'f64':
            if (typeof value !== 'number') throw invalid(path, 'a number', value);
            return memory.view[field.size === 4 ? 'setFloat32' : 'setFloat64'](at, value, true);
        case 'enum': {
            const number = field.type.enumerators.get(value as string);
            if (number !== undefined) return memory.view.setInt32(at, number, true);
            throw invalid(path, `one of ${[...field.type.enumerators.keys()].join(', ')}`, value);
        }
        case 'string': {
            const bytes = encode(value, path);
            if (bytes.length >= field.size) {
                throw new SageError(
                    'limit',
                    `${path} holds ${field.size - 1} bytes, and was given ${bytes.length}`,
                );
            }
            return memory.bytes.fill(0, at, at + field.size).set(bytes, at);
        }
        case 'text': {
            const text = memory.text(value as string | null, path);
            return memory.view.setUint32(at, text, true);
        }
        default:
            return writeInteger(memory, leaf, at);
    }
}

export function writeValue(
    memory: Memory,
    field: FieldInfo,
    base: Pointer,
    value: unknown,
    path: string,
    partial = false,
): void {
    for (const leaf of leavesOf(field, value, path, partial)) writeLeaf(memory, leaf, base + leaf.offset);
}
