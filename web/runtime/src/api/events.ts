import type { Entity } from './entities.js';
import type { EntityID, Teardown } from './values.js';

/** Each event's type and payload. A game's generated declarations fill it. */
// eslint-disable-next-line @typescript-eslint/no-empty-object-type
export interface EventMap {}

/** The type of one of the game's or the engine's events. */
export type EventType = Extract<keyof EventMap, string>;

/** An event of any game. It is a copy, and can be kept. */
export interface AnyEvent<Type extends string = string, Payload = unknown> {
    readonly type: Type;
    readonly payload: Payload;
    /** The sender's chosen id or plain name, else its entity id, else null. */
    readonly senderID: string | EntityID | null;
    /** The same for the target. Null for a broadcast. */
    readonly targetID: string | EntityID | null;
    /** The entity that sent it, or zero. */
    readonly senderEntity: EntityID;
}

/** A union of the declared events, narrowed by `type`. */
export type GameEvent<Type extends EventType = EventType> = {
    [Each in Type]: AnyEvent<Each, EventMap[Each]>;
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
export interface Subscriber<S extends EventSubscription> {
    id: string;
    subscriptions: readonly S[];
    /** Also gets every event addressed to `id`, subscribed to or not. Returns true to consume. */
    receive(event: GameEvent): boolean | void;
}

/** Who an event is from and for. */
export interface EmitOptions {
    /** "ui" by default. */
    senderID?: string;
    /** An entity, or an entity's or subscriber's id. Without it the event is a broadcast. */
    targetID?: Entity | EntityID | string;
}

/** A value and what follows it, where the value may be left out if its type is `undefined`. */
export type Given<Value, Rest extends unknown[] = []> = undefined extends Value
    ? [value?: Value, ...Rest]
    : [value: Value, ...Rest];

/** The engine's one bus. Listeners keep hearing across changes of level and restores. */
export interface EventBus {
    /** Hears the broadcasts of an event type, or of a `prefix:*` pattern. Throws if it matches no declared type. */
    on<S extends EventSubscription>(subscription: S, callback: (event: EventsMatching<S>) => void): Teardown;
    /** `on` for code that works with any game. The subscription is checked only when it runs. */
    listen(subscription: string, callback: (event: AnyEvent) => void): Teardown;
    /** Throws if the id is in use. */
    register<S extends EventSubscription>(subscriber: Subscriber<S>): Teardown;
    /** Only queues. Throws for an undeclared type or a bad payload. */
    emit<Type extends EventType>(type: Type, ...rest: Given<EventMap[Type], [options?: EmitOptions]>): void;
    /** Delivers what waits, as each frame does. Then throws an `AggregateError` if any handler failed. */
    drain(): void;
}
