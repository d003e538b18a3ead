import type { FieldInfo, Kind, TypeInfo } from '../api/values.js';
import type { Pointer } from './functions.js';
import type { Memory } from './memory.js';

// In the order of sage_kind.
// prettier-ignore
const KINDS: readonly Kind[] = [
    'struct', 'bool', 'i8', 'i16', 'i32', 'i64', 'u8', 'u16', 'u32', 'u64', 'f32', 'f64', 'enum', 'id', 'string',
    'vec2', 'vec3', 'vec4', 'quat', 'text',
];
const FIELD_SIZE = 20;
const ENUMERATOR_SIZE = 8;

const NONE: TypeInfo = { name: 'none', kind: 'struct', size: 0, fields: [], enumerators: new Map() };

/** Reads a `sage_type` from the game itself, so that offsets are those of its own target. */
export function readType(memory: Memory, at: Pointer): TypeInfo {
    if (!at) return NONE;
    const fields: FieldInfo[] = [];
    for (let item = memory.word(at + 12); item && memory.word(item); item += FIELD_SIZE) {
        fields.push({
            name: memory.string(memory.word(item)),
            type: readType(memory, memory.word(item + 4)),
            offset: memory.word(item + 8),
            size: memory.word(item + 12),
            count: memory.word(item + 16),
        });
    }
    const enumerators = new Map<string, number>();
    for (let item = memory.word(at + 16); item && memory.word(item); item += ENUMERATOR_SIZE) {
        enumerators.set(memory.string(memory.word(item)), memory.view.getInt32(item + 4, true));
    }
    return {
        name: memory.optionalString(memory.word(at)) ?? '',
        kind: KINDS[memory.word(at + 4)] ?? 'struct',
        size: memory.word(at + 8),
        fields,
        enumerators,
    };
}

/** A whole value of a type, as a field. */
export function whole(type: TypeInfo): FieldInfo {
    return { name: '', type, offset: 0, size: type.size, count: 0 };
}

export function enumName(type: TypeInfo, value: number): string | undefined {
    for (const [name, number] of type.enumerators) if (number === value) return name;
    return undefined;
}
