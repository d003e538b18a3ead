// From layouts to C's field tables.
import type { Kind } from '../api/values.js';
import { SageError } from '../errors.js';
import type { Pointer, Records } from '../native/bindings.js';
import type { Native } from '../native/native.js';
import { FORMS } from '../native/values.js';
import type { Layout } from './layout.js';

/** SAGE_MAX_PAYLOAD_SIZE. */
const MAX_PAYLOAD_SIZE = 1024;

/** What a payload's strings and arrays hold when their types name no limit: the first of these that fits. */
const LIMITS = [
    { bytes: 255, items: 32 },
    { bytes: 255, items: 16 },
    { bytes: 127, items: 16 },
    { bytes: 63, items: 16 },
    { bytes: 63, items: 8 },
    { bytes: 31, items: 8 },
    { bytes: 31, items: 4 },
];
type Limits = (typeof LIMITS)[number];

/** A `sage_type`, with what a `sage_field` adds for a string or an array. */
export interface Shape {
    readonly name: string;
    readonly kind: Kind;
    readonly size: number;
    readonly alignment: number;
    readonly count?: number;
    readonly members?: readonly { name: string; offset: number; shape: Shape }[];
    readonly words?: readonly string[];
    readonly sample?: unknown;
}

function scalar(kind: Kind, size: number, name: string = kind): Shape {
    return { name, kind, size, alignment: size };
}

const NOTHING = scalar('bool', 1, FORMS.nothing);

function struct(name: string, given: [string, Shape][], kind: Kind = 'struct'): Shape {
    // C has no empty member. A struct leaves one out, and the other forms need something in its place.
    const isForm = Object.values<string>(FORMS).includes(name);
    const parts = given
        .filter(([, shape]) => shape.size || isForm)
        .map(([member, shape]): [string, Shape] => [member, shape.size ? shape : NOTHING]);
    let size = 0;
    const members = parts.map(([member, shape]) => {
        const offset = Math.ceil(size / shape.alignment) * shape.alignment;
        size = offset + shape.size * (shape.count ?? 1);
        return { name: member, offset, shape };
    });
    const alignment = Math.max(1, ...parts.map(([, shape]) => shape.alignment));
    return { name, kind, size: Math.ceil(size / alignment) * alignment, alignment, members };
}

function box(shape: Shape): Shape {
    return struct(FORMS.box, [['value', shape]]);
}

function repeat(item: Shape, count: number): Shape {
    return { ...(item.count ? box(item) : item.size ? item : NOTHING), count };
}

function vector(kind: Kind, axes: string): Shape {
    return struct(
        `sage_${kind}`,
        [...axes].map((axis) => [axis, scalar('f32', 4)]),
        kind,
    );
}

function shapeOf(layout: Layout, limits: Limits, name = 'object'): Shape {
    const of = (inner: Layout): Shape => shapeOf(inner, limits);
    // prettier-ignore
    switch (layout.kind) {
        case 'none': return struct('none', []);
        case 'bool': return scalar('bool', 1);
        case 'id': return scalar('id', 8);
        case 'entity': return scalar('id', 8, FORMS.entity);
        case 'vec2': return vector(layout.kind, 'xy');
        case 'vec3': return vector(layout.kind, 'xyz');
        case 'vec4':
        case 'quat': return vector(layout.kind, 'xyzw');
        case 'string': return { ...scalar('string', (layout.maxBytes ?? limits.bytes) + 1), alignment: 1 };
        case 'enum': return { ...scalar('enum', 4), words: layout.values };
        case 'array': return repeat(of(layout.item), layout.length);
        case 'tuple': return struct(FORMS.tuple, layout.items.map((item, i) => [String(i), of(item)]));
        case 'list':
            return { ...struct(FORMS.list, [['length', scalar('u32', 4)], ['items', repeat(of(layout.item), layout.maxLength ?? limits.items)]]), sample: layout.sample };
        case 'optional':
        case 'nullable': return { ...struct(FORMS[layout.kind], [['present', scalar('bool', 1)], ['value', of(layout.value)]]), sample: layout.sample };
        case 'struct': {
            const parts = Object.entries(layout.fields).map(([member, inner]): [string, Shape] => [member, of(inner)]);
            return struct(name, parts);
        }
        default: return scalar(layout.kind, Number(layout.kind.slice(1)) / 8);
    }
}

export function stateShape(layout: Layout, name: string): Shape {
    return shapeOf(layout, LIMITS[0]!, name);
}

/** For an event's payload, or an operation's argument or result. */
export function payloadShape(layout: Layout, what: string, most = MAX_PAYLOAD_SIZE): Shape {
    let size = 0;
    for (const limits of LIMITS) {
        const bare = shapeOf(layout, limits);
        const shape = bare.count || bare.kind === 'string' ? box(bare) : bare;
        if ((size = shape.size) <= most) return shape;
    }
    throw new SageError(
        'limit',
        `${what} takes ${size} bytes, and the limit is ${most}: ` +
            'give its strings and arrays smaller limits, with BoundedString and BoundedArray',
    );
}

/** NULL for a shape that holds nothing. Call it while the memory keeps what is made. */
export function writeType(native: Native, { name, kind, size, members, words, sample }: Shape): Pointer {
    if (!size) return 0;
    const fields = members?.map(({ name: member, offset, shape }) => ({
        name: member,
        offset,
        type: writeType(native, shape),
        size: shape.size,
        count: shape.count ?? 0,
    }));
    const enumerators = words?.map((word, value) => ({ name: word, value }));
    const at = native.make('sage_type', {
        name,
        kind: kind as Records['sage_type']['kind'],
        size: kind === 'string' ? 0 : size,
        fields: fields && native.makeList('sage_field', fields),
        enumerators: enumerators && native.makeList('sage_enumerator', enumerators),
    });
    if (sample !== undefined) native.samples.set(at, sample);
    return at;
}
