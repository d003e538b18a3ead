import type { ActionName, ActionState, EventType, GameEvent, Given, PayloadOf } from './events.js';
import type { GameSimulationContext } from './simulation.js';
import type { EntityID, Patch } from './values.js';

/** A behavior's class. */
export type BehaviorType<Attached = object> = abstract new () => Attached;
/** An entity's class. */
export type EntityType<Made = GameEntity> = abstract new () => Made;
/** A game's entity classes, by the names that `spawn`, levels and saves know them by. */
export type ClassTable = Readonly<Record<string, EntityType>>;

/** State that can be written, at any depth. */
export type LiveState<State> = State extends object
    ? { -readonly [Key in keyof State]: LiveState<State[Key]> }
    : State;

type FieldNames<Holder> = {
    [Key in keyof Holder]-?: NonNullable<Holder[Key]> extends (...values: never[]) => unknown ? never : Key;
}[Exclude<keyof Holder, Holder extends GameEntity ? keyof GameEntity : 'entity'>];

type StartingValue<Value> = Value extends GameEntity
    ? Value | EntityID
    : Value extends { readonly entity: unknown }
      ? StartingState<Value>
      : Patch<Value>;

/** Any of the fields of a behavior or an entity class, and for a class those of its behaviors. */
export type StartingState<Holder> = {
    readonly [Key in FieldNames<Holder>]?: StartingValue<Holder[Key]>;
} & (Holder extends {
    state: infer Own extends object;
}
    ? Patch<Own>
    : unknown);

type CopiedValue<Value> = Value extends GameEntity
    ? EntityID
    : Value extends { readonly entity: unknown }
      ? StateCopy<Value>
      : Value extends object
        ? { readonly [Key in keyof Value]: CopiedValue<Value[Key]> }
        : Value;

/** A frozen copy of the fields of a behavior or an entity, in which entities are their ids. */
export type StateCopy<Holder> = { readonly [Key in FieldNames<Holder>]: CopiedValue<Holder[Key]> };

/**
 * An entity of a game's class. The class's fields are its behaviors and its own state, which live in the engine's memory.
 * The object stands for one spawn, whatever restores happen: once that is gone, using its state throws.
 */
export interface GameEntity {
    /** Its chosen id, or else its entity id: what its events have as `senderID`. */
    readonly id: string | EntityID;
    /** What state and payloads hold it by. */
    readonly entityID: EntityID;
    readonly chosenID: string | null;
    readonly className: string;
    readonly alive: boolean;
    readonly tags: readonly string[];
    readonly context: GameSimulationContext;

    /** A class may have any of a behavior's hooks. They run after those of its behaviors. */
    update?(dt: number): void;
    /** As a behavior's. */
    onEvent?(event: GameEvent): boolean | void;
    /** As a behavior's. */
    onSpawn?(): void;
    /** As a behavior's. */
    onDespawn?(): void;
    /** As a behavior's. */
    onRestore?(): void;

    /** Queues an event from this entity, for everyone or for one entity or subscriber. */
    emit<Type extends EventType>(
        type: Type,
        ...rest: Given<PayloadOf<Type>> | [payload: PayloadOf<Type>, targetID: GameEntity | EntityID | string]
    ): void;
    /** Its behavior of this class or a subclass, or undefined if it has none or is gone. */
    get<Attached>(type: BehaviorType<Attached>): Attached | undefined;
    /** A frozen copy of one behavior's state, or with no name of all. It is the same object until that changes. */
    get(name?: string): unknown;
    /** Writes the given fields, all or nothing, and then runs `onWrite` hooks. */
    set<Self>(this: Self, state: StartingState<Self>): void;
    /** Runs an operation by its name. Throws if the class lacks it, or it fails. */
    call(operation: string, argument?: unknown): unknown;
    /** Whether its class has this name in the table. */
    is(className: string): boolean;
    /** Switches a behavior off or on. While off it gets no updates or events, and keeps its state. */
    setEnabled(behavior: BehaviorType | string, enabled: boolean): void;
    /** False if the behavior is switched off, or the entity is gone or lacks it. */
    isEnabled(behavior: BehaviorType | string): boolean;
    /** From its class, or added. */
    hasTag(tag: string): boolean;
    /** Harmless twice. Throws for an empty or overlong tag. */
    addTag(tag: string): void;
    /** Harmless if it lacks the tag. */
    removeTag(tag: string): void;
    /** Takes effect at once. Harmless if it is gone already. */
    despawn(): void;

    /** Sends this entity an event that has no payload, after `delay` ticks and then every `interval`. It replaces that event's timer. */
    startTimer(type: EventType, delay: number, interval?: number): void;
    /** Starts the timer and gives true, unless it is running. */
    startCooldown(type: EventType, ticks: number): boolean;
    /** Harmless if it is not running. */
    stopTimer(type: EventType): void;
    /** Until the timer fires, or zero if it is not running. */
    ticksLeft(type: EventType): number;
    /** An action as this entity's player holds it: player 0, unless it has a `PlayerBehavior`. */
    getAction(action: ActionName): ActionState;
}

/** What an entity class may declare beside its fields. */
export interface GameEntityClass {
    new (): GameEntity;
    readonly tags?: readonly string[];
    /** Starting state over that of its fields and behaviors, as `spawn` takes it. */
    readonly state?: object;
    /** Storage made up front, a cap on how many live at once, and whether a spawn at the cap despawns the oldest. */
    readonly pool?: { readonly prewarm?: number; readonly cap?: number; readonly recycle?: boolean };
    /** As a behavior's. */
    readonly events?: readonly string[];
    /** As a behavior's. */
    readonly operations?: Readonly<
        Record<string, { readonly argument?: unknown; readonly result?: unknown }>
    >;
}
