import type { BehaviorType, GameEntity, LiveState, StartingState } from '../api/classes.js';
import type { BehaviorMap, BehaviorName } from '../api/entities.js';
import type { EventType, GameEvent } from '../api/events.js';
import type { Patch } from '../api/values.js';
import { refuseExtra } from '../arguments.js';
import type { Spawn } from '../sim/spawns.js';
import { attachment } from './attachment.js';
import { declarationOf } from './declarations.js';
import { holderOf, type AnyClass, type Holder } from './holders.js';

/** An operation's argument and result, each as a value like it or a `field`. */
export interface OperationDeclaration {
    readonly argument?: unknown;
    readonly result?: unknown;
}

/**
 * The base of a game's behaviors. Its fields are its state, which lives in the engine's memory, and their starting
 * values give their types. The constructor runs only to give those, and never for an entity, so use `onSpawn`.
 */
export abstract class Behavior<Owner = GameEntity> {
    /** What `onEvent` hears: exact types, or `prefix:*`. */
    declare static readonly events?: readonly string[];
    /** The methods that C, the console and `entity.call` can run. */
    declare static readonly operations?: Readonly<Record<string, OperationDeclaration>>;

    declare readonly entity: Owner;

    /** Runs in each step, which lasts `dt` seconds. */
    update?(dt: number): void;
    /** Returns true to keep the event from the entity's later behaviors. */
    onEvent?(event: GameEvent): boolean | void;
    /** Runs once the spawn's state is in place. Throwing undoes the spawn. */
    onSpawn?(): void;
    /** The entity no longer counts as alive, but its state can still be read and it can still emit. */
    onDespawn?(): void;
    /** After a restore. It can change nothing in the simulation. */
    onRestore?(): void;
    /** After `entity.set`, or a write from outside, changed this state. Throwing puts `before` back. */
    onWrite?(before: object): void;
    /** After `entity.setEnabled` switched it. Throwing switches it back. */
    onSwitch?(enabled: boolean): void;

    /** @internal */
    static $column(this: AnyClass, { owner }: Spawn): number {
        return owner.behaviors.findIndex(
            (each) => each !== owner.own && (each.type === this || each.type?.prototype instanceof this),
        );
    }

    /** @internal */
    static $object(spawn: Spawn, column: number): object {
        return holderOf(spawn, column);
    }
}

/** The base of the engine's own behaviors, which are written in C and cannot be extended. */
export abstract class EngineBehavior {
    /** @internal The name of its `sage_behavior`. */
    declare static readonly $symbol: string;

    declare readonly entity: GameEntity;

    /** @internal */
    static $column({ owner, host }: Spawn): number {
        const at = host.native.address(this.$symbol);
        return owner.behaviors.findIndex((each) => each.at === at);
    }

    /** @internal */
    static $object(spawn: Spawn, column: number): object {
        return holderOf(spawn, column, this);
    }
}

/** One way from a state to another. Where several could be taken, the first declared wins. */
export interface Transition<State extends string = string, Machine = never> {
    /** "*" is every state but `to`. */
    readonly from: State | readonly State[] | '*';
    readonly to: State;
    /** Taken when the entity hears this event, which it does not consume. */
    readonly on?: EventType;
    /** Taken before any update in which the guard agrees. With neither this nor `on`, only `go` takes it. */
    readonly automatic?: boolean;
    readonly guard?: (machine: Machine) => boolean;
}

/** A behavior that is in one of its `states`, and starts in the first. Each transition emits `machine:changed`. */
export abstract class StateMachineBehavior<
    State extends string = string,
    Owner = GameEntity,
> extends Behavior<Owner> {
    declare static readonly states: readonly string[];
    declare static readonly transitions: readonly (Omit<Transition, 'on'> & { readonly on?: string })[];
    /** @internal */
    static readonly $machine = true;

    declare readonly state: State;
    declare readonly previous: State;
    /** Updates finished in this state. */
    declare readonly ticks: number;

    /** Runs on entering a state, and for the first one at the spawn. */
    onEnter?(state: State): void;
    /** Runs on leaving a state. It cannot start a transition. */
    onExit?(state: State): void;

    /** Takes a transition now. Throws if none is declared, or its guard refuses. */
    go(state: State, ...extra: never[]): void {
        refuseExtra('go', 1, [state, ...extra]);
        const { $spawn: spawn, $behavior: machine } = this as unknown as Holder;
        // Setting `leaving` asks for a transition even to the state that it is in.
        spawn.entity.set({ [machine.name]: { state: state ?? null, leaving: true } });
    }
}

/**
 * Attaches a behavior to an entity class, as in `health = behavior(Health, { hp: 50 })`. Behaviors run in the order of
 * their fields, and levels, saves and `spawn` know each by its field's name.
 */
export function behavior<Attached extends object>(
    type: BehaviorType<Attached>,
    start?: StartingState<Attached>,
): Attached;
/** The same for a compiled game's own behavior. */
export function behavior<Name extends BehaviorName>(
    name: Name,
    start?: Patch<BehaviorMap[Name]>,
): LiveState<BehaviorMap[Name]>;
export function behavior(...given: unknown[]): unknown {
    refuseExtra('behavior', 2, given);
    const [type, start] = given;
    const isScript = typeof type === 'function' && '$column' in type && !('$symbol' in type);
    return attachment(
        type,
        start,
        isScript ? declarationOf(type as unknown as AnyClass).state.initial : undefined,
    );
}
