import type { GameEntity } from './classes.js';
import type { ClassName, Entity } from './entities.js';
import type { EntityID, Teardown, Vec2 } from './values.js';

/* eslint-disable @typescript-eslint/no-empty-object-type -- augmentations fill these */
/** Each event's type and payload. A TypeScript game augments it, and a compiled game's generated declarations do. */
export interface EventMap {}
/** What is declared in the `EventMap` of @sage-c/runtime. */
export interface RuntimeEventMap {}
/** As `EventMap`, for the engine's own events. */
export interface EngineEventMap {}
/** Each action's name and kind. A compiled game's generated declarations fill it. */
export interface ActionMap {}
/* eslint-enable @typescript-eslint/no-empty-object-type */

type GameEvents = EventMap & RuntimeEventMap;

/** The type of one of the game's or the engine's events. */
export type EventType = Extract<keyof GameEvents | keyof EngineEventMap, string>;
/** An event type's payload. */
export type PayloadOf<Type extends EventType> = Type extends keyof GameEvents
    ? Carried<GameEvents[Type]>
    : Type extends keyof EngineEventMap
      ? EngineEventMap[Type]
      : never;

/** Declares an event that a player or the server sends to the simulation, as in `'chat:say': Command<{ text: string }>`. */
export interface Command<Payload = void> {
    readonly sageCommand: [Payload];
}
type Carried<Declared> = [Declared] extends [Command<infer Payload>] ? Payload : Declared;
/** The type of one of the game's commands. */
export type CommandType = {
    [Type in keyof GameEvents]: GameEvents[Type] extends Command<unknown> ? Type : never;
}[keyof GameEvents];

type ActionOf<Type> = Type extends `action:${infer Name}` ? Name : never;
/** The name of one of the game's actions. */
// eslint-disable-next-line @typescript-eslint/no-redundant-type-constituents -- empty only without a game
export type ActionName = ActionOf<keyof GameEvents | `action:${Extract<keyof ActionMap, string>}`>;

/** Declares an action in `EventMap`, as in `'action:throttle': Action<'analog', { min: 0; max: 1 }>`. */
export type Action<
    Kind extends 'digital' | 'analog' | 'two_axis' = 'digital',
    Options extends { label?: string; min?: number; max?: number } = object,
> = { x: number; y: number; down: boolean; player: number; readonly sageAction?: [Kind, Options] };

/** An action as it is held. */
export interface ActionState extends Vec2 {
    readonly down: boolean;
    /** Since the last step, or for `engine.input` in this frame. */
    readonly pressed: boolean;
    readonly released: boolean;
}

/** An event of any game. It is a copy, and can be kept. */
export type AnyEvent<Type extends string = string, Payload = unknown> = {
    readonly type: Type;
    readonly payload: Payload;
    /** The sender's chosen id or plain name, else its entity id, else null. */
    readonly senderID: string | EntityID | null;
} & ([ClassName] extends [never] ? Partial<Addressing<never>> : Addressing<null>);

/** A game in TypeScript may leave these out of an event that it makes, as the original SAGE's do. */
interface Addressing<Broadcast> {
    /** As `senderID`. In a broadcast it is null for a compiled game, and otherwise left out. */
    readonly targetID: string | EntityID | Broadcast;
    /** The entity that sent it, or zero. */
    readonly senderEntity: EntityID;
}

/** A command, as it is heard. */
export type CommandEvent<Type extends string = string, Payload = unknown> = AnyEvent<Type, Payload> & {
    /** Who sent it, or -1 for the server. */
    readonly player: number;
};

/** A union of the declared events, narrowed by `type`. */
export type GameEvent<Type extends EventType = EventType> = {
    [Each in Type]: Each extends CommandType
        ? CommandEvent<Each, PayloadOf<Each>>
        : AnyEvent<Each, PayloadOf<Each>>;
}[Type];

/** A whole event, to emit. The sender is "ui" by default. */
export type NewEvent<Type extends EventType = EventType> = {
    [Each in Type]: {
        type: Each;
        senderID?: string | EntityID | null;
        targetID?: EmitOptions['targetID'] | null;
    } & (undefined extends PayloadOf<Each> ? { payload?: PayloadOf<Each> } : { payload: PayloadOf<Each> });
}[Type];

type Patterns<Type> = Type extends `${infer Head}:${infer Rest}`
    ? `${Head}:*` | `${Head}:${Patterns<Rest>}`
    : never;

/** An exact type, or `prefix:*` where the prefix is whole segments of one. */
export type EventSubscription = EventType | Patterns<EventType>;

/** The events that a subscription hears. */
export type EventsMatching<S extends EventSubscription> = GameEvent<
    Extract<EventType, S extends `${infer Prefix}*` ? `${Prefix}${string}` : S>
>;

/** A listener with an id of its own. */
export interface Subscriber<S extends EventSubscription = EventSubscription> {
    id: string;
    /** Unless `register` is given them. */
    subscriptions?: readonly S[];
    /** Also gets every event addressed to `id`, subscribed to or not. Returns true to consume. */
    receive(event: GameEvent): boolean | void;
}

/** Who an event is from and for. */
export interface EmitOptions {
    /** "ui" by default. */
    senderID?: string;
    /** An entity, or an entity's or subscriber's id. Without it the event is a broadcast. */
    targetID?: Entity | GameEntity | EntityID | string;
}

/** A value and what follows it, where the value may be left out if its type is `undefined`. */
export type Given<Value, Rest extends unknown[] = []> = undefined extends Value
    ? [value?: Value, ...Rest]
    : [value: Value, ...Rest];

/** A queue of events, and those who hear them. Listeners keep hearing across changes of level and restores. */
export interface EventBus {
    /** Waves of events in one drain. Those left after it are thrown away, and the drain fails. */
    drainPassLimit: number;

    /** Hears the broadcasts of an event type, or of a `prefix:*` pattern. Throws if it matches no declared type. */
    on<S extends EventSubscription>(subscription: S, callback: (event: EventsMatching<S>) => void): Teardown;
    /** `on` for code that works with any game. The subscription is checked only when it runs. */
    listen(subscription: string, callback: (event: AnyEvent) => void): Teardown;
    /** Throws if the id is in use. */
    register<S extends EventSubscription>(subscriber: Subscriber<S>, subscriptions?: readonly S[]): Teardown;
    /** Only queues. Throws for an undeclared type or a bad payload. */
    emit<Type extends EventType>(type: Type, ...rest: Given<PayloadOf<Type>, [options?: EmitOptions]>): void;
    /** The same, with one whole event. */
    emit(event: NewEvent): void;
    /** Delivers what waits, as each frame does. Then throws an `AggregateError` if any handler failed. */
    drain(): void;
}
