// The functions that C calls for one behavior. Each finds the entity's object, points it at its state, and keeps
// whatever the game's code throws from unwinding through C.
import { messageOf, SageError } from '../errors.js';
import { SG_WEB_MACHINE_PART, type Pointer, type Records } from '../native/bindings.js';
import type { Native } from '../native/native.js';
import { whole } from '../native/types.js';
import { codecOf, readID, writeValue } from '../native/values.js';
import { readEvent } from '../sim/events.js';
import type { Host } from '../sim/host.js';
import { scope } from '../sim/scope.js';
import { ENTITY_ID_OFFSET, SLOT_MASK } from '../sim/spawns.js';
import type { Declaration, Method } from './declarations.js';
import { holderOf, type Holder } from './holders.js';

type Body = (this: Holder, argument: never) => unknown;

/** How V8, SpiderMonkey and JavaScriptCore say that a property is not one of the declared fields. */
const STRAY_STATE = /not extensible|private (field|member|method)|Receiver must be an instance/;

function explain(thrown: unknown): unknown {
    if (!(thrown instanceof TypeError) || !STRAY_STATE.test(thrown.message)) return thrown;
    const advice =
        'State must be a field with a starting value, and `private` in place of #, or it could not roll back';
    const error = new SageError('refused', `${thrown.message}. ${advice}`, { cause: thrown });
    error.stack = thrown.stack?.replace(String(thrown), String(error));
    return error;
}

export class Dispatch {
    readonly #native: Native;
    readonly #hostOf: (sim: Pointer) => Host;
    readonly #declaration: Declaration;
    readonly #at: Pointer;
    /** Calls a method of the entity at `self`. `state` is zero if C gave none. */
    readonly #run: (self: Pointer, state: Pointer, body: Body, argument?: unknown) => unknown;

    /** `at` is the `sage_behavior`. */
    constructor(native: Native, hostOf: (sim: Pointer) => Host, declaration: Declaration, at: Pointer) {
        this.#native = native;
        this.#hostOf = hostOf;
        this.#declaration = declaration;
        this.#at = at;
        const { memory } = native;
        const isSpawn = native.unwatched.sg_web_is_spawn;
        const bySlot: (Holder | undefined)[] = [];
        this.#run = (self, state, body, argument) => {
            const { view } = memory;
            const slot = view.getInt32(self + ENTITY_ID_OFFSET, true) & SLOT_MASK;
            const sim = view.getInt32(self, true);
            let holder = bySlot[slot];
            if (holder === undefined || !isSpawn(self, holder.$serial, holder.$simNumber))
                holder = bySlot[slot] = this.#find(self, sim);
            const { $host: host, $at: outerState } = holder;
            const outerSim = host.running;
            const outerHost = scope.host;
            holder.$at = state;
            host.running = sim;
            scope.host = host;
            try {
                const result = body.call(holder, (argument === undefined ? host.dt : argument) as never);
                if (typeof result === 'object' && result instanceof Promise)
                    this.#refusePromise(body, result);
                return result;
            } catch (thrown) {
                return this.#fail(holder, thrown);
            } finally {
                holder.$at = outerState;
                host.running = outerSim;
                scope.host = outerHost;
            }
        };
    }

    /** The callbacks of the `sage_behavior`. */
    callbacks(): Partial<Records['sage_behavior']> {
        const { hooks, states } = this.#declaration;
        const { update, onEvent, onSpawn, onDespawn, onRestore, onWrite, onSwitch } = hooks;
        const native = this.#native;
        const run = this.#run;
        const hear =
            onEvent && this.#with(onEvent, (holder, event: Pointer) => readEvent(holder.$host, event));
        const write =
            onWrite &&
            this.#with(onWrite, ({ $behavior, $host }, before: Pointer) =>
                codecOf(whole($behavior.state)).read($host.withEntities, before),
            );
        const spawn = onSpawn && this.#with(onSpawn);
        const despawn = onDespawn && this.#with(onDespawn);
        const restore =
            onRestore &&
            function (this: Holder): unknown {
                // Without its address, a write goes through C, which refuses it here.
                this.$at = 0;
                return onRestore.call(this);
            };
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
            update: update && ((self: Pointer, state: Pointer) => void run(self, state, update)),
            onSpawn: spawn && ((self: Pointer, state: Pointer) => void run(self, state, spawn)),
            onDespawn: despawn && ((self: Pointer, state: Pointer) => void run(self, state, despawn)),
            onRestore: restore && ((self: Pointer, state: Pointer) => void run(self, state, restore)),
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
                callback && native.functionPointer(callback, name === 'onEvent'),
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
        const refusePromise = this.#refusePromise.bind(this);
        function body(this: Holder, [argument, result]: [Pointer, Pointer]): void {
            const { native, withEntities } = this.$host;
            const operation = this.$behavior.operations[index]!;
            const answer = method.call(
                this,
                codecOf(whole(operation.arguments)).read(withEntities, argument),
            );
            if (answer instanceof Promise) refusePromise(method, answer);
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

    #find(self: Pointer, sim: Pointer): Holder {
        const host = this.#hostOf(sim);
        const outer = host.running;
        host.running = sim;
        try {
            host.dt ??= host.simulation.dt;
            const spawn = host.spawns.find(readID(this.#native.memory.view, self + ENTITY_ID_OFFSET))!;
            return holderOf(
                spawn,
                spawn.owner.behaviors.findIndex((each) => each.at === this.#at),
            );
        } finally {
            host.running = outer;
        }
    }

    #refusePromise(method: { name: string }, promise: Promise<unknown>): never {
        promise.catch(() => undefined);
        const name = `${this.#declaration.type.name}.${method.name}`;
        throw new SageError(
            'refused',
            `${name} returned a promise, and a step cannot wait: use a timer or a state machine`,
        );
    }

    #fail({ $spawn: spawn, $host: host }: Holder, thrown: unknown): undefined {
        const native = this.#native;
        // The C that called this must not go on after a crash in a call from it.
        if (native.crash) throw native.crash;
        const error = explain(thrown);
        host.remember(error);
        const message = native.fit('sage_error', 'message', messageOf(error));
        native.scope(() => native.c.sg_web_fail(spawn.self(), native.text(message)));
        return undefined;
    }
}
