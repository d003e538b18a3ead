// The functions that C calls for one behavior. Each finds the entity's object, points it at its state, and keeps
// whatever the game's code throws from unwinding through C.
import { SG_WEB_MACHINE_PART, type Pointer, type Records } from '../native/bindings.js';
import type { Native } from '../native/native.js';
import { whole } from '../native/types.js';
import { codecOf, readID, writeValue } from '../native/values.js';
import { readEvent } from '../sim/events.js';
import type { Host } from '../sim/host.js';
import { restoreScope, scope } from '../sim/scope.js';
import { ENTITY_ID_OFFSET, SLOT_MASK, type Spawn } from '../sim/spawns.js';
import type { Declaration, Method } from './declarations.js';
import { fail, refusePromise } from './failures.js';
import { holderOf, type Holder } from './holders.js';

type Body = (this: Holder, argument: never) => unknown;

export class Dispatch {
    /** The update, unless it is a state machine's. */
    readonly update: Method | undefined;
    readonly #native: Native;
    readonly #hostOf: (sim: Pointer) => Host;
    readonly #declaration: Declaration;
    readonly #at: Pointer;
    /** By slot: the spawn that had it at the last call, and its object. */
    readonly #spawns: (Spawn | undefined)[] = [];
    readonly #holders: Holder[] = [];

    /** `at` is the `sage_behavior`. */
    constructor(native: Native, hostOf: (sim: Pointer) => Host, declaration: Declaration, at: Pointer) {
        this.#native = native;
        this.#hostOf = hostOf;
        this.#declaration = declaration;
        this.#at = at;
        this.update = declaration.states ? undefined : declaration.hooks.update;
    }

    /** The object of an entity of the simulation that the host is running. */
    holderOf(host: Host, id: number): Holder {
        const slot = id & SLOT_MASK;
        const spawn = host.spawns.find(id)!;
        if (this.#spawns[slot] !== spawn) {
            this.#spawns[slot] = spawn;
            this.#holders[slot] = holderOf(
                spawn,
                spawn.owner.behaviors.findIndex((each) => each.at === this.#at),
            );
        }
        return this.#holders[slot]!;
    }

    /** Calls a method of the entity at `self`, by default with the step's length. `state` is zero if it may not be written. */
    readonly #run = (self: Pointer, state: Pointer, body: Body, argument?: unknown): unknown => {
        const { memory, unwatched } = this.#native;
        const sim = memory.word(self);
        const id = readID(memory.view, self + ENTITY_ID_OFFSET);
        const last = this.#spawns[id & SLOT_MASK];
        const host = this.#hostOf(sim);
        const known =
            last?.host === host &&
            !last.forgotten &&
            unwatched.sg_web_is_spawn(self, last.serial, last.simNumber) !== 0;
        const { host: outerHost, holder: outerHolder, at: outerState } = scope;
        const outerSim = host.running;
        host.running = sim;
        const holder = known ? this.#holders[id & SLOT_MASK]! : this.holderOf(host, id);
        restoreScope(host, state ? holder : undefined, state);
        try {
            const result = body.call(
                holder,
                (argument === undefined ? (host.dt ??= host.simulation.dt) : argument) as never,
            );
            refusePromise(holder, body, result);
            return result;
        } catch (thrown) {
            return fail(holder, thrown);
        } finally {
            host.running = outerSim;
            restoreScope(outerHost, outerHolder, outerState);
        }
    };

    /** The callbacks of the `sage_behavior`. `onUpdate` hears of each update that C makes by itself. */
    callbacks(onUpdate: (sim: Pointer) => void): Partial<Records['sage_behavior']> {
        const { hooks, states } = this.#declaration;
        const { update, onEvent, onSpawn, onDespawn, onRestore, onWrite, onSwitch } = hooks;
        const native = this.#native;
        const run = this.#run;
        const hear =
            onEvent && this.#with(onEvent, (holder, event: Pointer) => readEvent(holder.$spawn.host, event));
        const write =
            onWrite &&
            this.#with(onWrite, ({ $behavior, $spawn }, before: Pointer) =>
                codecOf(whole($behavior.state)).read($spawn.host.withEntities, before),
            );
        const spawn = onSpawn && this.#with(onSpawn);
        const despawn = onDespawn && this.#with(onDespawn);
        const restore = onRestore && this.#with(onRestore);
        const machine = (
            part: (typeof SG_WEB_MACHINE_PART)[number],
            self: Pointer,
            state: Pointer,
            argument = 0,
        ): void =>
            native.scope(() => {
                // C may overwrite an argument's copy.
                const copy = native.make('sage_entity', native.read('sage_entity', self));
                native.c.sg_web_run_machine(
                    SG_WEB_MACHINE_PART.indexOf(part),
                    this.#at,
                    copy,
                    state,
                    argument,
                );
            });
        const isAlive = (self: Pointer): boolean => native.c.sage_entity_is_alive(self) !== 0;
        const made = {
            update:
                update &&
                ((self: Pointer, state: Pointer): undefined => {
                    onUpdate(native.memory.word(self));
                    run(self, state, update);
                }),
            onSpawn: spawn && ((self: Pointer, state: Pointer) => void run(self, state, spawn)),
            onDespawn: despawn && ((self: Pointer, state: Pointer) => void run(self, state, despawn)),
            onRestore: restore && ((self: Pointer) => void run(self, 0, restore)),
            onEvent:
                hear &&
                ((self: Pointer, state: Pointer, event: Pointer) =>
                    Number(run(self, state, hear, event) === true)),
            onWrite:
                write &&
                ((self: Pointer, state: Pointer, before: Pointer) => void run(self, state, write, before)),
            onSwitch:
                onSwitch &&
                ((self: Pointer, state: Pointer, on: number) => void run(self, state, onSwitch, on !== 0)),
        };
        if (states) {
            const own = { ...made };
            made.update = (self, state) => void machine('update', self, state);
            made.onSpawn = (self, state) => {
                own.onSpawn?.(self, state);
                machine('spawn', self, state);
            };
            made.onEvent = (self, state, event) => {
                machine('event', self, state, event);
                return own.onEvent && isAlive(self) ? own.onEvent(self, state, event) : 0;
            };
            made.onWrite = (self, state, before) => {
                own.onWrite?.(self, state, before);
                machine('write', self, state, before);
            };
        }
        return Object.fromEntries(
            Object.entries(made).map(([name, callback]) => [
                name,
                callback &&
                    native.functionPointer(callback, name === 'onEvent', Math.max(callback.length, 2)),
            ]),
        );
    }

    /** One of a machine's hooks, which C gives only the entity. */
    hook(body: Body, argument?: unknown, returns = false): Pointer {
        const run = this.#run;
        return this.#native.functionPointer(
            (self: Pointer) => Number(run(self, 0, body, argument) === true),
            returns,
        );
    }

    /** The function of a `sage_operation`. */
    operation(index: number, method: Method): Pointer {
        const run = this.#run;
        function body(this: Holder, [argument, result]: [Pointer, Pointer]): void {
            const { native, withEntities } = this.$spawn.host;
            const operation = this.$behavior.operations[index]!;
            const answer = method.call(
                this,
                codecOf(whole(operation.arguments)).read(withEntities, argument),
            );
            refusePromise(this, method, answer);
            const path = `the result of ${operation.name}`;
            native.scope(() =>
                writeValue(native.memory, codecOf(whole(operation.result)), result, answer, path),
            );
        }
        return this.#native.functionPointer(
            (self: Pointer, state: Pointer, argument: Pointer, result: Pointer) =>
                void run(self, state, body, [argument, result]),
        );
    }

    /** A method whose argument is read from C, or that has none. */
    #with(method: Method, read?: (holder: Holder, at: Pointer) => unknown): Body {
        function body(this: Holder, at: Pointer): unknown {
            return read ? method.call(this, read(this, at)) : method.call(this);
        }
        return Object.defineProperty(body, 'name', { value: method.name });
    }
}
