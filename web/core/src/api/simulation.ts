import type { ClassTable, EntityType, GameEntity, StartingState } from './classes.js';
import type { Snapshot } from './entities.js';
import type { EventBus } from './events.js';
import type { EntityID, LogLevel, Vec3 } from './values.js';

/** What a game passes as `data`. Augment it to give `context.data` its type. */
// eslint-disable-next-line @typescript-eslint/no-empty-object-type
export interface GameData {}

/** The seeded generator, whose state rolls back. In a game's classes `Math.random` draws from it too. */
export interface Random {
    /** From `low` up to `high`, or from 0 up to 1. */
    float(low?: number, high?: number): number;
    /** A whole number from `low` to `high` inclusive. */
    int(low: number, high: number): number;
    /** A unit vector, every direction as likely. */
    direction(): Vec3;
}

/** Finds the entities that meet every field given, or all if none is. */
export interface EntityQuery {
    className?: string;
    tag?: string;
    withoutTag?: string;
    name?: string;
    /** The name of a behavior's field. */
    behavior?: string;
}

/** What a simulation has only under the engine, such as `physics`. @sage-c/runtime fills it. */
// eslint-disable-next-line @typescript-eslint/no-empty-object-type
export interface EngineContext {}

/** All that an entity can reach of its simulation. Queries answer in insertion order. */
export interface GameSimulationContext<Classes extends ClassTable = ClassTable> extends EngineContext {
    /** Steps begun so far, so 1 throughout the first. */
    readonly tick: number;
    /** The length of a step in seconds. */
    readonly dt: number;
    readonly random: Random;
    readonly data: Readonly<GameData>;

    /** Makes an entity, which hears events at once and updates from the next step. Throws for an id in use, a bad value, a limit or a failed hook. */
    spawn<Name extends keyof Classes & string>(
        className: Name,
        id?: string | null,
        state?: string extends keyof Classes ? object : StartingState<InstanceType<Classes[Name]>>,
    ): InstanceType<Classes[Name]>;
    /** The same, by a class that is in the table. */
    spawn<Made>(type: EntityType<Made>, id?: string | null, state?: StartingState<Made>): Made;
    /** The same, with the id and the state as options. */
    spawn<Name extends keyof Classes & string>(
        className: Name,
        options: {
            id?: string;
            state?: string extends keyof Classes ? object : StartingState<InstanceType<Classes[Name]>>;
        },
    ): InstanceType<Classes[Name]>;
    /** Takes effect at once. Harmless if it is gone already. */
    despawn(entity: GameEntity | EntityID | string): void;
    /** By entity id or chosen id, such as an event's `senderID`. */
    getEntity(id: EntityID | string | null | undefined): GameEntity | undefined;
    /** The same, and undefined unless it is of this class or a subclass. */
    getEntity<Made>(id: EntityID | string | null | undefined, type: EntityType<Made>): Made | undefined;
    /** The same, by the class's name. */
    getEntity<Name extends keyof Classes & string>(
        id: EntityID | string | null | undefined,
        className: Name,
    ): InstanceType<Classes[Name]> | undefined;
    /** Looks only at the entities of its narrowest field. */
    query(query?: EntityQuery): GameEntity[];
    /** Those that have the tag, from their class or added. */
    getEntitiesByTag(tag: string): GameEntity[];
    /** Those whose `NamedBehavior` has this name. */
    getEntitiesByName(name: string): GameEntity[];
    /** Those of exactly this class. */
    getEntitiesByClass<Made>(type: EntityType<Made>): Made[];
}

/** What some elapsed time came to. */
export interface Advance {
    readonly steps: number;
    /** Beyond `maxSteps`. */
    readonly droppedSeconds: number;
    /** Of a step left over, for interpolation. */
    readonly fraction: number;
}

/** What only code outside a simulation can do to it. */
export interface SimulationControl {
    /** Whether its entities are on the shared bus. An engine's is, once a level has built one. */
    readonly attached: boolean;
    readonly tick: number;
    /** Sixteen hex digits, as `--json` prints them. */
    readonly hash: string;

    /** One step, outside any frame. Then throws an `AggregateError` if any update or handler failed. */
    step(): void;
    /** Runs the whole steps that the seconds pay for, and keeps the rest for next time. Throws as `step` does. */
    runStepsForElapsedTime(seconds: number): Advance;
    /** Moves its entities, listeners and waiting events to the bus that it was made with. With none it does nothing. */
    attach(): void;
    /** Takes them back. */
    detach(): void;
    /** All that affects later steps. `into` reuses an earlier one's memory. Throws inside an event handler. */
    snapshot(into?: Snapshot): Snapshot;
    /**
     * Takes a snapshot of any simulation of this game, or exported bytes. On failure nothing changes. Bytes from an
     * earlier revision of the engine's rules, or from other physics, are `unverified`: the state is whole, but may step
     * differently.
     */
    restore(snapshot: Snapshot | Uint8Array): { readonly unverified: boolean };
}

/** A simulation of TypeScript classes. */
export interface GameSimulationManager<Classes extends ClassTable = ClassTable>
    extends GameSimulationContext<Classes>, SimulationControl {
    /** Its own bus, which while it is attached is the shared one. */
    readonly bus: EventBus;
}

/** Where log lines go. */
export interface LogOptions {
    /** "warning" by default. */
    logLevel?: LogLevel;
    /** The console by default. */
    onLog?: (level: LogLevel, message: string) => void;
}

/** What `new EventBus` takes. */
export interface EventBusOptions extends LogOptions {
    /** Waves of events in one drain; 100 by default. */
    drainPassLimit?: number;
    /** Declares events with no build step: each type, and a value like its payload or a `field`. */
    events?: Readonly<Record<string, unknown>>;
}

/** What `new GameSimulationManager` takes. */
export interface SimulationOptions extends EventBusOptions {
    /** The bus that `attach` moves it to. */
    bus?: EventBus;
    name?: string;
    seed?: number | bigint;
    /** For `context.data`, which is a frozen copy. */
    data?: GameData;
    /** Steps a second; 60 by default. */
    stepRate?: number;
    /** In one `runStepsForElapsedTime`; 8 by default. */
    maxSteps?: number;
    maxEntities?: number;
    /** Runs each step twice more, and fails it if the runs differ. */
    checkDeterminism?: boolean;
}
