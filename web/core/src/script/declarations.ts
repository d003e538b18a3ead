// Reads what a game's class declares, and refuses what the engine could not roll back.
import { checkKeys } from '../arguments.js';
import { messageOf, SageError, show } from '../errors.js';
import { ATTACHMENT, type Attachment } from './attachment.js';
import type { OperationDeclaration } from './behavior.js';
import { whileDeclaring } from './determinism.js';
import { describe, describeObject, plainOf, type Described } from './fields.js';
import { MACHINE_FIELDS, type AnyClass } from './holders.js';
import type { Layout } from './layout.js';

export type Method = (this: object, argument?: unknown) => unknown;

const HOOKS = [
    'update',
    'onEvent',
    'onSpawn',
    'onDespawn',
    'onRestore',
    'onWrite',
    'onSwitch',
    'onEnter',
    'onExit',
] as const;

export interface Declaration {
    readonly type: AnyClass;
    readonly state: Described;
    readonly attachments: readonly (readonly [name: string, attachment: Attachment])[];
    readonly hooks: Partial<Record<(typeof HOOKS)[number], Method>>;
    readonly events: readonly string[];
    readonly operations: readonly { name: string; method: Method; argument: Layout; result: Layout }[];
    /** Set for a state machine. */
    readonly states: readonly string[] | undefined;
}

function invalid(message: string): SageError {
    return new SageError('invalid', message);
}

export function strings(value: unknown, what: string): readonly string[] {
    if (value === undefined) return [];
    if (Array.isArray(value) && value.every((item) => typeof item === 'string')) return value;
    throw invalid(`${what} must be an array of strings`);
}

function methodOf(type: AnyClass, name: string): Method | undefined {
    const method = (type.prototype as Record<string, Method | undefined>)[name];
    if (method === undefined) return undefined;
    if (typeof method !== 'function') throw invalid(`${type.name}.${name} must be a method`);
    if (method.constructor.name === 'GeneratorFunction')
        throw invalid(`${type.name}.${name} cannot be a generator`);
    return method;
}

/** What follows an `await` would run outside any step, and again after each rollback. */
function refuseAsync(type: AnyClass): void {
    for (let owner: unknown = type.prototype; owner; owner = Object.getPrototypeOf(owner)) {
        for (const [name, { value }] of Object.entries(Object.getOwnPropertyDescriptors(owner))) {
            if (typeof value === 'function' && (value as Method).constructor.name.startsWith('Async'))
                throw invalid(
                    `${type.name}.${name} cannot be async, since a step cannot wait: use a timer or a state machine`,
                );
        }
    }
}

/** One run of the constructor: see `mark` in fields.ts. */
function fieldsOf(type: AnyClass, plain: boolean): [string, unknown][] {
    let template: object;
    try {
        template = whileDeclaring(plain, () => new (type as new () => object)());
    } catch (cause) {
        const why = 'It runs with no arguments and no entity, only to give the starting values';
        throw new SageError(
            'invalid',
            `the constructor of ${type.name} failed: ${messageOf(cause)}. ${why}`,
            { cause },
        );
    }
    for (const key of Reflect.ownKeys(template)) {
        const name = String(key);
        const isFunction = typeof Reflect.get(template, key) === 'function';
        if (
            typeof key === 'symbol' ||
            name.startsWith('$') ||
            name === 'entity' ||
            (!isFunction && name in type.prototype)
        )
            throw invalid(`${type.name} cannot have a field "${name}", since the name is taken`);
    }
    return Object.entries(template);
}

function operationsOf(
    type: AnyClass,
    declared: Record<string, OperationDeclaration> = {},
): Declaration['operations'] {
    return Object.entries(declared).map(([name, operation]) => {
        const path = `${type.name}.operations.${name}`;
        checkKeys(operation, ['argument', 'result'], path);
        const method = methodOf(type, name);
        if (!method) throw invalid(`${type.name} lists the operation "${name}", and has no such method`);
        const layoutOf = (part: 'argument' | 'result'): Layout =>
            operation[part] === undefined
                ? { kind: 'none' }
                : describe(operation[part], `${path}.${part}`).layout;
        return { name, method, argument: layoutOf('argument'), result: layoutOf('result') };
    });
}

/** A machine's fields come after those of a `sage_machine_state`. */
function withMachineFields(
    { layout, initial }: Described,
    states: readonly string[],
    name: string,
): Described {
    const { fields } = layout as Layout & { kind: 'struct' };
    const taken = MACHINE_FIELDS.find((each) => each in fields);
    if (taken)
        throw invalid(`${name} cannot have a field "${taken}": a machine starts in the first of its states`);
    if (!states.length || new Set(states).size < states.length)
        throw invalid(`${name} needs \`static states\`, with each state once`);
    const state: Layout = { kind: 'enum', values: states };
    return {
        layout: {
            kind: 'struct',
            fields: { state, previous: state, ticks: { kind: 'u32' }, leaving: { kind: 'bool' }, ...fields },
        },
        initial: { state: states[0], previous: states[0], ticks: 0, leaving: false, ...(initial as object) },
    };
}

function read(type: AnyClass): Declaration {
    const statics = type as { events?: unknown; operations?: never; states?: unknown };
    if ('behaviors' in type)
        throw invalid(
            `${type.name} lists \`static behaviors\`: attach each as a field, as in \`health = behavior(Health)\``,
        );
    const isEntity = '$entity' in type;
    const stray = ['tags', 'state', 'pool'].find((name) => name in type);
    if (stray && !isEntity)
        throw invalid(`${type.name} is a behavior, and only an entity class can have \`static ${stray}\``);
    refuseAsync(type);
    const attachmentOf = (value: unknown): Attachment | undefined =>
        (value as { [ATTACHMENT]?: Attachment } | undefined)?.[ATTACHMENT];
    const { layout } = describeObject(
        fieldsOf(type, false).filter(([, value]) => !attachmentOf(value)),
        type.name,
    );
    const attachments: [string, Attachment][] = [];
    const fields = fieldsOf(type, true).filter(([name, value]) => {
        const attachment = attachmentOf(value);
        if (attachment && !isEntity)
            throw invalid(`${type.name}.${name}: only an entity class can attach a behavior`);
        if (attachment) attachments.push([name, attachment]);
        return !attachment;
    });
    const states = '$machine' in type ? strings(statics.states, `${type.name}.states`) : undefined;
    const state = { layout, initial: plainOf(Object.fromEntries(fields)) };
    const hooks = Object.fromEntries(HOOKS.map((name) => [name, methodOf(type, name)]));
    const events = strings(statics.events, `${type.name}.events`);
    if (!states && Boolean(hooks.onEvent) !== events.length > 0)
        throw invalid(`${type.name} needs both \`static events\` and an \`onEvent\` method, or neither`);
    return {
        type,
        state: states ? withMachineFields(state, states, type.name) : state,
        attachments,
        hooks,
        events,
        operations: operationsOf(type, statics.operations),
        states,
    };
}

const declarations = new WeakMap<AnyClass, Declaration>();

export function declarationOf(type: AnyClass): Declaration {
    let declaration = declarations.get(type);
    if (!declaration) declarations.set(type, (declaration = read(type)));
    return declaration;
}

/** Throws unless every value of the table is an entity class. */
export function checkClassTable(classes: unknown): asserts classes is Record<string, AnyClass> {
    if (typeof classes !== 'object' || !classes || Array.isArray(classes))
        throw invalid(
            `the entity classes must be an object with a name for each, as in { Player, Coin }, not ${show(classes)}`,
        );
    for (const [name, type] of Object.entries(classes)) {
        if (typeof type !== 'function' || !('$entity' in type))
            throw invalid(`the entity class "${name}" must be a class that extends GameEntity`);
    }
}
