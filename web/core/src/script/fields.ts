// A field's layout comes from its starting value. `field` gives those that no plain value can express.
import type { GameEntity } from '../api/classes.js';
import type { Mutable, Quat, Vec2, Vec3, Vec4 } from '../api/values.js';
import { strict } from '../arguments.js';
import { SageError, show } from '../errors.js';
import { scope } from '../sim/scope.js';
import type { Layout, NumberKind } from './layout.js';

/** As many bytes as a name has. */
const STRING_BYTES = 63;
const MOST_ITEMS = 65536;
const FIELD = Symbol.for('sage.field');

export interface Described {
    readonly layout: Layout;
    readonly initial: unknown;
}

/** The same with no marks, and sharing nothing with it. */
export function plainOf(value: unknown): unknown {
    if (typeof value !== 'object' || !value) return value;
    if (FIELD in value) return plainOf((value[FIELD] as Described).initial);
    if (Array.isArray(value)) return Array.from(value, plainOf);
    return Object.fromEntries(Object.entries(value).map(([key, member]) => [key, plainOf(member)]));
}

/** A constructor runs twice: with marks to give the types, and with plain values to work out the starting ones. */
function mark(layout: Layout, initial: unknown): never {
    if (scope.plainFields) return plainOf(initial) as never;
    return Object.defineProperty(Object(plainOf(initial)), FIELD, { value: { layout, initial } }) as never;
}

/** For the values that `field.list` and its kin take. In a constructor's second run they may be anything. */
function sampleOf(like: unknown, path: string): Described {
    return scope.plainFields ? { layout: { kind: 'none' }, initial: like } : describe(like, path);
}

function cannotStore(path: string, what: string, advice: string): SageError {
    return new SageError('invalid', `${path} ${what}, which the engine cannot keep: ${advice}`);
}

function describeArray(values: unknown[], path: string): Described {
    if (!values.length)
        throw cannotStore(path, 'is an empty array', 'give it a limit with field.list(item, most)');
    const items = Array.from(values, (item, i) => describe(item, `${path}[${i}]`));
    const layouts = items.map((item) => item.layout);
    const text = (layout: Layout): string =>
        JSON.stringify(layout, (key, value: unknown) => (key === 'sample' ? undefined : value));
    const alike = layouts.every((each) => text(each) === text(layouts[0]!));
    return {
        layout: alike
            ? { kind: 'array', item: layouts[0]!, length: items.length }
            : { kind: 'tuple', items: layouts },
        initial: items.map((item) => item.initial),
    };
}

export function describeObject(entries: [string, unknown][], path: string): Described {
    const members = entries.map(([name, value]) => [name, describe(value, `${path}.${name}`)] as const);
    return {
        layout: {
            kind: 'struct',
            fields: Object.fromEntries(members.map(([name, { layout }]) => [name, layout])),
        },
        initial: Object.fromEntries(members.map(([name, { initial }]) => [name, initial])),
    };
}

export function describe(value: unknown, path: string): Described {
    if (typeof value === 'number') return { layout: { kind: 'f64' }, initial: value };
    if (typeof value === 'boolean') return { layout: { kind: 'bool' }, initial: value };
    if (typeof value === 'bigint') return { layout: { kind: 'i64' }, initial: value };
    if (typeof value === 'string')
        return { layout: { kind: 'string', maxBytes: STRING_BYTES }, initial: value };
    if (
        typeof value === 'function'
            ? '$column' in value
            : '$column' in Object((Object(value) as object).constructor)
    )
        throw new SageError('invalid', `${path} is a behavior, so attach it with behavior(Class)`);
    if (typeof value === 'function') throw cannotStore(path, 'is a function', 'write it as a method');
    if (typeof value !== 'object' || !value)
        throw cannotStore(
            path,
            `starts as ${show(value)}`,
            'give it a value, field.entity() or field.optional(value)',
        );
    if (FIELD in value) return value[FIELD] as Described;
    if (Array.isArray(value)) return describeArray(value, path);
    const prototype = Object.getPrototypeOf(value) as object | null;
    if (prototype && Object.getPrototypeOf(prototype))
        throw cannotStore(
            path,
            `is a ${value.constructor.name}`,
            'use numbers, text, flags, plain objects and arrays',
        );
    if (!Object.keys(value).length) throw cannotStore(path, 'is an empty object', 'list its fields');
    return describeObject(Object.entries(value), path);
}

function size(value: number, what: string): number {
    if (Number.isInteger(value) && value >= 1 && value <= MOST_ITEMS) return value;
    throw new SageError(
        'invalid',
        `${what} must be a whole number from 1 to ${MOST_ITEMS}, not ${show(value)}`,
    );
}

function scalar<T>(kind: NumberKind, zero: T): (initial?: T) => T {
    return (initial) => mark({ kind }, initial ?? zero);
}

function vector<T>(kind: 'vec2' | 'vec3' | 'vec4' | 'quat', zero: T): (initial?: T) => Mutable<T> {
    return (initial) => mark({ kind }, initial ?? zero);
}

/** Each gives a field of a behavior or an entity class its type and its starting value. */
export interface Fields {
    /** Whole numbers, which refuse a fraction or a value out of their range. */
    i8(initial?: number): number;
    /** As `i8`. */
    i16(initial?: number): number;
    /** As `i8`. */
    i32(initial?: number): number;
    /** As `i8`. */
    u8(initial?: number): number;
    /** As `i8`. */
    u16(initial?: number): number;
    /** As `i8`. */
    u32(initial?: number): number;
    /** A plain `bigint` is signed. */
    u64(initial?: bigint): bigint;
    /** Half the size of a plain number, and rounded as C's `float` is. */
    f32(initial?: number): number;
    /** The engine's own vectors, of `f32`. */
    vec2(initial?: Vec2): Mutable<Vec2>;
    /** As `vec2`. */
    vec3(initial?: Vec3): Mutable<Vec3>;
    /** As `vec2`. */
    vec4(initial?: Vec4): Mutable<Vec4>;
    /** As `vec2`. It starts as no rotation. */
    quat(initial?: Quat): Mutable<Quat>;
    /** Text of up to so many bytes of UTF-8, where a plain string has 63. */
    string(maxBytes: number, initial?: string): string;
    /** One of some words, and at the start the first. */
    enum<const Word extends string>(words: readonly Word[], initial?: NoInfer<Word>): Word;
    /** Another entity, which reads as undefined once it is gone. */
    entity<Target = GameEntity>(): Target | undefined;
    /** A value like this one, which starts as undefined. */
    optional<Value>(like: Value): Value | undefined;
    /** An array that always has this length. */
    array<Item>(item: Item, length: number): Item[];
    /** An array of items like this one, which starts empty and grows up to a limit. */
    list<Item>(like: Item, maxLength: number, initial?: readonly NoInfer<Item>[]): Item[];
}

/** For the fields whose type a plain starting value cannot tell, as in `target = field.entity()`. */
export const field: Fields = {
    i8: scalar('i8', 0),
    i16: scalar('i16', 0),
    i32: scalar('i32', 0),
    u8: scalar('u8', 0),
    u16: scalar('u16', 0),
    u32: scalar('u32', 0),
    u64: scalar('u64', 0n),
    f32: scalar('f32', 0),
    vec2: vector('vec2', { x: 0, y: 0 }),
    vec3: vector('vec3', { x: 0, y: 0, z: 0 }),
    vec4: vector('vec4', { x: 0, y: 0, z: 0, w: 0 }),
    quat: vector('quat', { x: 0, y: 0, z: 0, w: 1 }),
    string: (maxBytes, initial) =>
        mark({ kind: 'string', maxBytes: size(maxBytes, "a string's limit") }, initial ?? ''),
    enum(words, initial) {
        if (!Array.isArray(words) || !words.length || words.some((word) => typeof word !== 'string'))
            throw new SageError('invalid', 'field.enum takes an array of strings');
        return mark({ kind: 'enum', values: words }, initial ?? words[0]);
    },
    entity: () => mark({ kind: 'entity' }, undefined),
    optional(like) {
        const { layout, initial } = sampleOf(like, 'an optional value');
        return mark({ kind: 'optional', value: layout, sample: initial }, undefined);
    },
    array(item, length) {
        const { layout, initial } = sampleOf(item, "an array's item");
        return mark(
            { kind: 'array', item: layout, length: size(length, "an array's length") },
            Array(length).fill(initial),
        );
    },
    list(like, maxLength, initial) {
        const { layout: item, initial: sample } = sampleOf(like, "a list's item");
        return mark(
            { kind: 'list', item, sample, maxLength: size(maxLength, "a list's limit") },
            initial ?? [],
        );
    },
};
strict({ prototype: field });
