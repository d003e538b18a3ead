// How a TypeScript value is kept in the engine's memory. The build step reads layouts from types, and
// fields.ts from starting values. They are plain JSON.

export type NumberKind = 'i8' | 'i16' | 'i32' | 'i64' | 'u8' | 'u16' | 'u32' | 'u64' | 'f32' | 'f64';

/** In a payload, a string or list may leave its limit out, and then shares the room that is left. */
export type Layout =
    | { readonly kind: 'none' | 'bool' | NumberKind | 'vec2' | 'vec3' | 'vec4' | 'quat' }
    /** Both are stored as an id. A live view gives the entity itself for the second. */
    | { readonly kind: 'id' | 'entity' }
    | { readonly kind: 'string'; readonly maxBytes?: number }
    | { readonly kind: 'enum'; readonly values: readonly string[] }
    | { readonly kind: 'struct'; readonly fields: Readonly<Record<string, Layout>> }
    | { readonly kind: 'array'; readonly item: Layout; readonly length: number }
    | { readonly kind: 'tuple'; readonly items: readonly Layout[] }
    | { readonly kind: 'list'; readonly item: Layout; readonly maxLength?: number; readonly sample?: unknown }
    /** What is missing reads as undefined for the first, and as null for the second. */
    | { readonly kind: 'optional' | 'nullable'; readonly value: Layout; readonly sample?: unknown };

export interface ActionDeclaration {
    readonly kind: 'digital' | 'analog' | 'two_axis';
    /** Whether its payload is just a boolean, a number or x and y, and not a whole action value. */
    readonly plain: boolean;
    readonly label?: string;
    readonly min?: number;
    readonly max?: number;
}

export type EventDeclaration =
    { readonly payload: Layout; readonly command?: true } | { readonly action: ActionDeclaration };

export { DECLARED_EVENTS } from '../native/schema.js';
