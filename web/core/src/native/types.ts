import type { FieldInfo, Kind, TypeInfo } from '../api/values.js';
import type { Pointer, Records } from './bindings.js';
import type { Memory } from './memory.js';
import type { Native } from './native.js';

const NONE: TypeInfo = { name: 'none', kind: 'struct', size: 0, fields: [], enumerators: new Map() };

/** The engine's structs and their enums, as the game's compiler laid them out: see platform/web/src/script.h. */
export function readRecords(memory: Memory, namesAt: Pointer, numbersAt: Pointer): Map<string, TypeInfo> {
    const names = JSON.parse(memory.string(namesAt)) as Record<string, Record<string, string> | string[]>;
    const numbers = new Int32Array(memory.bytes.buffer, numbersAt);
    let used = 0;
    const next = (): number => numbers[used++]!;
    const types = new Map<string, TypeInfo>();
    for (const [name, parts] of Object.entries(names)) {
        if (Array.isArray(parts)) {
            const enumerators = new Map(parts.map((word) => [word, next()]));
            types.set(name, { ...NONE, kind: 'enum', enumerators });
            continue;
        }
        const fields = Object.entries(parts).map(([member, kind]) => {
            const type = types.get(kind) ?? { ...NONE, kind: kind as Kind };
            return { name: member, type, offset: next(), size: next(), count: next() };
        });
        types.set(name, { ...NONE, fields, size: next() });
    }
    return types;
}

/** The items of a list that ends with one that has no name, or is NULL. */
function readList<Name extends 'sage_field' | 'sage_enumerator'>(
    native: Native,
    record: Name,
    at: Pointer,
): (Records[Name] & { name: string })[] {
    const items: (Records[Name] & { name: string })[] = [];
    for (; at; at += native.sizeOf(record)) {
        const item = native.read(record, at);
        if (item.name === null) break;
        items.push(item as (typeof items)[number]);
    }
    return items;
}

/** The value that gave a TypeScript list or optional value its type. */
export const samples = new WeakMap<TypeInfo, unknown>();

/** Reads a `sage_type` from the game itself, so that offsets are those of its own target. */
export function readType(native: Native, at: Pointer): TypeInfo {
    if (!at) return NONE;
    const { name, kind, size, fields, enumerators } = native.read('sage_type', at);
    const type: TypeInfo = {
        name: name ?? '',
        kind,
        size,
        fields: readList(native, 'sage_field', fields).map((field) => ({
            ...field,
            type: readType(native, field.type),
        })),
        enumerators: new Map(
            readList(native, 'sage_enumerator', enumerators).map((item) => [item.name, item.value]),
        ),
    };
    if (native.samples.has(at)) samples.set(type, native.samples.get(at));
    return type;
}

const wholes = new WeakMap<TypeInfo, FieldInfo>();

/** A whole value of a type, as a field. */
export function whole(type: TypeInfo): FieldInfo {
    let field = wholes.get(type);
    if (!field) wholes.set(type, (field = { name: '', type, offset: 0, size: type.size, count: 0 }));
    return field;
}

export function enumName(type: TypeInfo, value: number): string | undefined {
    for (const [name, number] of type.enumerators) if (number === value) return name;
    return undefined;
}
