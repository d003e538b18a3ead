/** An entity's id, as state and events hold it. Zero is no entity. Keep an `Entity`, not an id. */
export type EntityID = number;

/** A point or direction in a plane. */
export interface Vec2 {
    readonly x: number;
    readonly y: number;
}
/** A point or direction, in metres with Y up. */
export interface Vec3 extends Vec2 {
    readonly z: number;
}
/** Four numbers. */
export interface Vec4 extends Vec3 {
    readonly w: number;
}
/** A rotation. */
export type Quat = Vec4;

/** A value with any of its fields left out, at any depth. */
export type Patch<T> = T extends readonly (infer Item)[]
    ? readonly (Patch<Item> | undefined)[]
    : T extends object
      ? { readonly [Key in keyof T]?: Patch<T[Key]> }
      : T;

/** The same with fields that can be written. */
export type Mutable<T> = { -readonly [Key in keyof T]: T[Key] };

/** In an event's payload, text of up to so many bytes of UTF-8. */
export type BoundedString<MaxBytes extends number> = string & { readonly sageMaxBytes?: MaxBytes };
/** In an event's payload, an array of up to so many items. */
export type BoundedArray<Item, MaxLength extends number> = readonly Item[] & {
    readonly sageMaxLength?: MaxLength;
};
/** In an event's payload, a number that is kept as one of C's, where a plain one is a double. */
export type Stored<As extends 'i8' | 'i16' | 'i32' | 'i64' | 'u8' | 'u16' | 'u32' | 'u64' | 'f32' | 'f64'> =
    (As extends 'i64' | 'u64' ? bigint : number) & { readonly sageKind?: As };

/** How severe a log line is. */
export type LogLevel = 'debug' | 'info' | 'warning' | 'error' | 'none';

/** Undoes a registration. Calling it twice, or after the engine is disposed of, is harmless. */
export type Teardown = () => void;
/** The original SAGE's name for a `Teardown`. */
export type Unsubscribe = Teardown;

/** A field table, for tools that show any game's state. */
export interface TypeInfo {
    readonly name: string;
    readonly kind: Kind;
    readonly size: number;
    readonly fields: readonly FieldInfo[];
    readonly enumerators: ReadonlyMap<string, number>;
}

/** One member of a struct. */
export interface FieldInfo {
    readonly name: string;
    readonly type: TypeInfo;
    readonly offset: number;
    /** Bytes in one element. */
    readonly size: number;
    /** Elements in an array, or zero for a single value. */
    readonly count: number;
}

/** What a type holds, as `sage_kind`. No game's type has `text`, which is a C string in the engine's own structs. */
// prettier-ignore
export type Kind =
    | 'struct' | 'bool' | 'i8' | 'i16' | 'i32' | 'i64' | 'u8' | 'u16' | 'u32' | 'u64' | 'f32' | 'f64'
    | 'enum' | 'id' | 'string' | 'vec2' | 'vec3' | 'vec4' | 'quat' | 'text';

/** A named call on an entity. */
export interface OperationInfo {
    readonly name: string;
    readonly arguments: TypeInfo;
    readonly result: TypeInfo;
}

/** A behavior's state and operations. */
export interface BehaviorInfo {
    readonly name: string;
    readonly state: TypeInfo;
    readonly operations: readonly OperationInfo[];
}

/** A class, with its behaviors in order. */
export interface ClassInfo {
    readonly name: string;
    readonly behaviors: readonly BehaviorInfo[];
}

/** An input action. */
export interface ActionInfo {
    readonly name: string;
    readonly label: string;
    readonly kind: 'digital' | 'analog' | 'two_axis';
}

/** An event type. `action` is null unless it is an action's. */
export interface EventInfo {
    readonly name: string;
    readonly payload: TypeInfo;
    readonly action: ActionInfo | null;
    readonly command: boolean;
}

/** All that the game and the engine declare, in table order. */
export interface Schema {
    readonly classes: ReadonlyMap<string, ClassInfo>;
    readonly events: ReadonlyMap<string, EventInfo>;
}
