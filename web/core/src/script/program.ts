// Writes a game's TypeScript classes and events into an instance's memory, as the table that C would declare.
import { checkKeys } from '../arguments.js';
import { SageError } from '../errors.js';
import type { Pointer, Records } from '../native/bindings.js';
import type { Native } from '../native/native.js';
import { adviceOnEvents, named, type Behavior, type Class, type NativeSchema } from '../native/schema.js';
import { readType, whole } from '../native/types.js';
import { codecOf, writeValue } from '../native/values.js';
import type { Host } from '../sim/host.js';
import { classOverrides, listOverrides, overridesOf } from '../sim/overrides.js';
import type { Attachment } from './attachment.js';
import type { Transition } from './behavior.js';
import { checkClassTable, declarationOf, strings, type Declaration } from './declarations.js';
import { guardGlobals } from './determinism.js';
import { Dispatch } from './dispatch.js';
import { declaredEvents, plainAction, writeEvent } from './events.js';
import { entityMaker, type AnyClass } from './holders.js';
import type { EventDeclaration } from './layout.js';
import { payloadShape, stateShape, writeType } from './tables.js';
import { UpdateLoop } from './update-loop.js';

/** SAGE_ANY_STATE. */
const ANY_STATE = -(2 ** 31);

export interface ProgramSource {
    readonly name: string;
    readonly classes: unknown;
    /** Beside those of the build step: each type, and a value like its payload. */
    readonly events: Readonly<Record<string, unknown>> | undefined;
    /** The `sage_game` that this adds to, or NULL, and all that is declared without this. */
    readonly base: Pointer;
    readonly baseSchema: NativeSchema;
}

type Column = Pick<Behavior, 'at' | 'name' | 'state'>;

export class Program {
    /** The `sage_game`. */
    readonly game: Pointer;
    /** Whose each simulation is. One that is not listed is the `fallback`'s. */
    readonly hosts = new Map<Pointer, Host>();
    /** For a server, whose rooms run behaviors in a simulation before C hands it over. */
    findHost: ((sim: Pointer) => Host | undefined) | undefined;
    fallback: Host | undefined;
    readonly #native: Native;
    /** By the function pointer of their update, from the lowest up. */
    readonly #updates = new Map<Pointer, Dispatch>();
    readonly #loops = new WeakMap<Host, UpdateLoop>();
    readonly #base: NativeSchema;
    readonly #events = new Map<string, { at: Pointer; declaration: EventDeclaration }>();
    readonly #behaviors: (Column & { type: AnyClass })[] = [];
    readonly #classes: { at: Pointer; type: AnyClass; own: boolean; parts: (AnyClass | undefined)[] }[] = [];

    constructor(native: Native, { name, classes, events, base, baseSchema }: ProgramSource) {
        checkClassTable(classes);
        if (Object.keys(classes).length) guardGlobals();
        this.#native = native;
        this.#base = baseSchema;
        native.provide({ sg_js_updates: (sim, ...list) => this.#loopOf(sim).run(sim, ...list) });
        const { memory } = native;
        this.game = memory.keep(() => {
            for (const [type, declaration] of declaredEvents(events)) {
                if (!baseSchema.events.has(type))
                    this.#events.set(type, { at: writeEvent(native, type, declaration), declaration });
            }
            // By name, so that the order of imports cannot tell a server's table from a page's.
            const sorted = Object.entries(classes).sort(([a], [b]) => (a < b ? -1 : 1));
            return native.make('sage_game', {
                name,
                classes: memory.temporaryPointers(sorted.map(([key, type]) => this.#class(key, type))),
                events: memory.temporaryPointers([...this.#events.values()].map(({ at }) => at)),
                includes: memory.temporaryPointers(base ? [base] : []),
            });
        });
    }

    /** The `sage_event_type` of one of the game's or the engine's events. */
    event(type: string): Pointer {
        return this.#events.get(type)?.at ?? this.#base.event(type).at;
    }

    /** Adds advice to C's complaint about the table. */
    explain(error: SageError): SageError {
        const undeclared = error.message.endsWith('matches no declared event type');
        return undeclared ? new SageError(error.code, error.message + adviceOnEvents()) : error;
    }

    /** Tells a schema that was made from `game` what only TypeScript knows. */
    complete(schema: NativeSchema): void {
        for (const { at, type } of this.#behaviors) schema.behaviors.get(at)!.type = type;
        for (const { at, type, own, parts } of this.#classes) {
            const owner = schema.classAt.get(at)!;
            if (own) owner.own = owner.behaviors.at(-1);
            owner.create = entityMaker(type, owner, parts);
            if (!schema.classOfType.has(type)) schema.classOfType.set(type, owner);
        }
        for (const [name, { declaration }] of this.#events) {
            const event = schema.event(name);
            if ('action' in declaration && declaration.action.plain)
                event.codec = plainAction(name, declaration.action, event.codec);
        }
    }

    #hostOf(sim: Pointer): Host {
        return (this.hosts.get(sim) ?? this.findHost?.(sim) ?? this.fallback)!;
    }

    #loopOf(sim: Pointer): UpdateLoop {
        const host = this.#hostOf(sim);
        let loop = this.#loops.get(host);
        if (!loop) this.#loops.set(host, (loop = new UpdateLoop(host, this.#updates)));
        return loop;
    }

    #class(name: string, type: AnyClass): Pointer {
        const native = this.#native;
        const { memory } = native;
        const declaration = declarationOf(type);
        const { attachments, state, hooks, operations } = declaration;
        const statics = type as { tags?: unknown; pool?: Records['sage_pool']; state?: unknown };
        const columns = attachments.map(([key, attachment]) => this.#attach(type, key, attachment));
        const starts = attachments.flatMap(([, { start }], i) => overridesOf(native, columns[i]!, start));
        // Its own fields and hooks make one more behavior, which has the class's name.
        const own =
            Object.keys(state.initial as object).length > 0 ||
            operations.length > 0 ||
            Object.values(hooks).some(Boolean);
        if (own) columns.push(this.#behavior(name, declaration));
        const owner = { name, behaviors: columns, own: own ? columns.at(-1) : undefined } as unknown as Class;
        starts.push(...classOverrides(native, owner, statics.state));
        if (statics.pool !== undefined)
            checkKeys(statics.pool, ['prewarm', 'cap', 'recycle'], `${type.name}.pool`);
        const at = native.make('sage_class', {
            name,
            behaviors: memory.temporaryPointers(columns.map((column) => column.at)),
            tags: memory.temporaryPointers(
                strings(statics.tags, `${type.name}.tags`).map((tag) => native.text(tag)),
            ),
            overrides: listOverrides(native, starts),
            pool: statics.pool,
        });
        const parts = attachments.map(([, each]) =>
            typeof each.type === 'function' ? (each.type as AnyClass) : undefined,
        );
        this.#classes.push({ at, type, own, parts });
        return at;
    }

    #attach(owner: AnyClass, name: string, { type }: Attachment): Column {
        const path = `${owner.name}.${name}`;
        if (typeof type !== 'string' && (typeof type !== 'function' || !('$column' in type)))
            throw new SageError(
                'invalid',
                `${path} attaches ${String((type as AnyClass | undefined)?.name)}, which does not extend Behavior. If it is undefined, two files import each other`,
            );
        if (typeof type !== 'string' && !('$symbol' in type)) {
            const known = this.#behaviors.find(
                (each) => each.type === (type as object) && each.name === name,
            );
            return known ?? this.#behavior(name, declarationOf(type as unknown as AnyClass));
        }
        const column =
            typeof type === 'string'
                ? named(this.#base.behaviors.values(), type, `${path}: the compiled game has no behavior`)
                : this.#engineBehavior(path, type as never);
        if (column.name !== name)
            throw new SageError(
                'invalid',
                `${path} must be called "${column.name}", which is the name that levels and saves know it by`,
            );
        return column;
    }

    #engineBehavior(path: string, type: AnyClass & { $symbol: string }): Column {
        const native = this.#native;
        if (!Object.hasOwn(type, '$symbol'))
            throw new SageError(
                'invalid',
                `${path}: ${type.name} cannot extend one of the engine's behaviors. Attach both`,
            );
        const at = native.address(type.$symbol);
        if (!at)
            throw new SageError(
                'unsupported',
                `${path} needs the whole engine: use createGameEngine(null, classes) from @sage-c/runtime`,
            );
        const { name, state } = native.read('sage_behavior', at);
        return { at, name: name!, state: readType(native, state) };
    }

    #behavior(name: string, declaration: Declaration): Column {
        const native = this.#native;
        const { memory } = native;
        const { type, state, events, operations } = declaration;
        const at = native.make('sage_behavior');
        const dispatch = new Dispatch(native, (sim) => this.#hostOf(sim), declaration, at);
        const callbacks = dispatch.callbacks((sim) =>
            native.unwatched.sg_web_offer_updates(sim, this.#updates.keys().next().value!),
        );
        if (dispatch.update) this.#updates.set(callbacks.update!, dispatch);
        const stateAt = writeType(native, stateShape(state.layout, name));
        const table = readType(native, stateAt);
        const defaults = memory.temporary(table.size);
        writeValue(
            memory,
            codecOf(whole(table)),
            defaults,
            table.size ? state.initial : undefined,
            type.name,
        );
        const offered = operations.map((operation, index) =>
            native.make('sage_operation', {
                name: operation.name,
                state: stateAt,
                arguments: writeType(
                    native,
                    payloadShape(operation.argument, `the argument of ${operation.name}`),
                ),
                result: writeType(native, payloadShape(operation.result, `the result of ${operation.name}`)),
                call: dispatch.operation(index, operation.method),
            }),
        );
        native.write('sage_behavior', at, {
            ...callbacks,
            name,
            state: stateAt,
            defaults,
            subscriptions: memory.temporaryPointers(events.map((each) => native.text(each))),
            operations: memory.temporaryPointers(offered),
            machine: declaration.states && this.#machine(declaration, declaration.states, dispatch),
        });
        const column = { at, name, state: table, type };
        this.#behaviors.push(column);
        return column;
    }

    #machine({ type, hooks }: Declaration, states: readonly string[], dispatch: Dispatch): Pointer {
        const native = this.#native;
        const numberOf = (state: string): number =>
            states.indexOf(
                named(
                    states.map((name) => ({ name })),
                    state,
                    `${type.name} has no state`,
                ).name,
            );
        const update = hooks.update && dispatch.hook(hooks.update);
        const modes = states.map((name, state) => ({
            state,
            update,
            enter: hooks.onEnter && dispatch.hook(hooks.onEnter, name),
            exit: hooks.onExit && dispatch.hook(hooks.onExit, name),
        }));
        const declared = (type as { transitions?: Transition<string, object>[] }).transitions ?? [];
        const transitions = declared.flatMap((transition) => {
            checkKeys(transition, ['from', 'to', 'on', 'automatic', 'guard'], `a transition of ${type.name}`);
            const { from, to, on, automatic, guard } = transition;
            function agrees(this: object): unknown {
                const answer: unknown = guard!(this);
                return answer instanceof Promise ? answer : Boolean(answer);
            }
            const rest = {
                to: numberOf(to),
                on: on && this.event(on),
                automatic,
                guard: guard && dispatch.hook(agrees, null, true),
            };
            return [from]
                .flat()
                .map((each) => ({ ...rest, from: each === '*' ? ANY_STATE : numberOf(each) }));
        });
        return native.make('sage_machine', {
            modes: native.makeList('sage_machine_mode', modes),
            modeCount: modes.length,
            transitions: native.makeList('sage_transition', transitions),
            transitionCount: transitions.length,
        });
    }
}
