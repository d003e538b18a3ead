import type { BehaviorType, EntityType, StartingState } from './classes.js';
import type { Given } from './events.js';
import type { EngineContext, SimulationControl } from './simulation.js';
import type { EntityID, Patch } from './values.js';

/* eslint-disable @typescript-eslint/no-empty-object-type -- a game's generated declarations fill these */
/** Each class as `{ state: { behavior: State }, operations: { name: { arguments, result } } }`. */
export interface ClassMap {}
/** Each behavior's state. */
export interface BehaviorMap {}
/* eslint-enable @typescript-eslint/no-empty-object-type */

/** The name of one of the game's classes. */
export type ClassName = Extract<keyof ClassMap, string>;
/** The name of one of the game's behaviors. */
export type BehaviorName = Extract<keyof BehaviorMap, string>;

/** A class's state by behavior. When the class is not known, any behavior may be missing. */
export type StateOf<Class extends string> = Class extends ClassName
    ? ClassMap[Class] extends { state: infer State }
        ? State
        : never
    : Partial<BehaviorMap>;

/** A class's operations by name. */
export type OperationsOf<Class extends string> = Class extends ClassName
    ? ClassMap[Class] extends { operations: infer Operations }
        ? Operations
        : never
    : Record<string, { arguments: unknown; result: unknown }>;

type Part<Operation, Key extends string> = Operation extends Record<Key, infer Value> ? Value : never;

/**
 * One spawn of a compiled game's class. It never stands for another, whatever restores and changes of level happen, and the same spawn
 * is the same object. While it does not exist, reads give `undefined` and changes throw.
 */
export interface Entity<Class extends string = string> {
    readonly id: EntityID;
    readonly className: Class;
    readonly chosenID: string | null;
    readonly alive: boolean;
    readonly tags: readonly string[];
    /** A copy of every behavior's state. */
    readonly state: StateOf<Class> | undefined;

    /** Whether it has this class, which narrows its type. */
    is<Other extends ClassName>(className: Other): this is Entity<Other>;
    /** A copy of one behavior's state. It is the same object as last time if nothing in it has changed. */
    get<Name extends keyof StateOf<Class> & string>(behavior: Name): StateOf<Class>[Name] | undefined;
    /** With no name, the same as `state`. */
    get(): StateOf<Class> | undefined;
    /** A behavior by its class, such as `BodyBehavior`, with its calls and with state that can be written. */
    get<Attached>(type: BehaviorType<Attached>): Attached | undefined;
    /** Writes the given fields, all or nothing. */
    set(state: Patch<StateOf<Class>>): void;
    /** Runs an operation at once. Throws if the class lacks it, or it fails. */
    call<Name extends keyof OperationsOf<Class> & string>(
        operation: Name,
        ...argument: Given<Part<OperationsOf<Class>[Name], 'arguments'>>
    ): Part<OperationsOf<Class>[Name], 'result'>;
    /** Switches a behavior off or on. While off it gets no updates or events, and keeps its state. */
    setEnabled(behavior: keyof StateOf<Class> & string, enabled: boolean): void;
    /** False if the behavior is switched off, or the entity is gone or lacks it. */
    isEnabled(behavior: keyof StateOf<Class> & string): boolean;
    /** From its class, or added. */
    hasTag(tag: string): boolean;
    /** Harmless twice. Throws for an empty or overlong tag. */
    addTag(tag: string): void;
    /** Harmless if it lacks the tag. */
    removeTag(tag: string): void;
    /** Harmless if it is gone already. */
    despawn(): void;
}

/** A new entity's chosen id, and state over its class's. */
export interface SpawnOptions<Class extends string> {
    id?: string;
    state?: Patch<StateOf<Class>>;
}

/** Finds the entities that meet every field given, or all if none is. */
export interface Query<Class extends string = string> {
    // eslint-disable-next-line @typescript-eslint/no-redundant-type-constituents -- empty only without a game
    className?: Class & ClassName;
    tag?: string;
    withoutTag?: string;
    name?: string;
    behavior?: BehaviorName;
}

/** It holds memory until it is disposed of, or collected as garbage. */
export interface Snapshot {
    readonly tick: number;
    /** Bytes that import on every target. */
    export(): Uint8Array;
    /** Frees it. */
    dispose(): void;
}

/** Whichever simulation is bound to the engine. With none, queries find nothing and changes throw. */
export interface Simulation extends SimulationControl, EngineContext {
    /** Makes an entity. Throws for an id in use, a bad value, a limit or a failed spawn hook. */
    spawn<Class extends ClassName>(className: Class, options?: SpawnOptions<Class>): Entity<Class>;
    /** The same, with the id and the state as arguments. */
    spawn<Class extends ClassName>(
        className: Class,
        id: string | null | undefined,
        state?: Patch<StateOf<Class>>,
    ): Entity<Class>;
    /** The same for a TypeScript class. */
    spawn<Made>(type: EntityType<Made>, id?: string | null, state?: StartingState<Made>): Made;
    /** By entity id or chosen id. */
    getEntity(id: EntityID | string): Entity | undefined;
    /** The same, and undefined for an entity of another class. */
    getEntity<Class extends ClassName>(id: EntityID | string, className: Class): Entity<Class> | undefined;
    /** The same for a TypeScript class. */
    getEntity<Made>(id: EntityID | string, type: EntityType<Made>): Made | undefined;
    /** In insertion order. */
    query<Class extends string = string>(query?: Query<Class>): Entity<Class>[];
    /** The same as `query({ tag })`. */
    getEntitiesByTag(tag: string): Entity[];
    /** Those of a TypeScript class. */
    getEntitiesByClass<Made>(type: EntityType<Made>): Made[];
}
