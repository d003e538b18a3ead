// A game's own event types, from the build step or from the `events` option.
import { refuseExtra } from '../arguments.js';
import { SageError } from '../errors.js';
import type { Pointer } from '../native/bindings.js';
import type { Native } from '../native/native.js';
import { DECLARED_EVENTS } from '../native/schema.js';
import type { Codec } from '../native/values.js';
import { describe } from './fields.js';
import type { ActionDeclaration, EventDeclaration } from './layout.js';
import { payloadShape, writeType } from './tables.js';

const ACTION_PREFIX = 'action:';
/** SAGE_MAX_COMMAND_SIZE. */
const MAX_COMMAND_SIZE = 512;
const COMMAND = Symbol.for('sage.command');

/** For the `events` option: a `Command` whose payload is like this value, or that has none. */
export function command(like?: unknown, ...extra: []): object {
    refuseExtra('command', 1, [like, ...extra]);
    return { [COMMAND]: like };
}

function declare(type: string, like: unknown): EventDeclaration {
    if (typeof like === 'object' && like && COMMAND in like) {
        if (type.startsWith(ACTION_PREFIX))
            throw new SageError('invalid', `${type} cannot be both an action and a command`);
        return { ...declare(type, like[COMMAND]), command: true };
    }
    if (!type.startsWith(ACTION_PREFIX))
        return {
            payload: like === undefined ? { kind: 'none' } : describe(like, `the payload of ${type}`).layout,
        };
    if (typeof like === 'boolean') return { action: { kind: 'digital', plain: true } };
    if (typeof like === 'number') return { action: { kind: 'analog', plain: true } };
    if (like && Object.keys(like).sort().join() === 'x,y')
        return { action: { kind: 'two_axis', plain: true } };
    throw new SageError('invalid', `the payload of ${type} must be a boolean, a number or { x, y }`);
}

/** In an order that depends on nothing but their names, so that every program of a game has one table. */
export function declaredEvents(given: Readonly<Record<string, unknown>> = {}): [string, EventDeclaration][] {
    const all = {
        ...(globalThis as { [DECLARED_EVENTS]?: Record<string, EventDeclaration> })[DECLARED_EVENTS],
    };
    for (const [type, like] of Object.entries(given)) all[type] = declare(type, like);
    return Object.entries(all).sort(([a], [b]) => (a < b ? -1 : 1));
}

/** A `sage_event_type`. Call it while the memory keeps what is made. */
export function writeEvent(native: Native, name: string, event: EventDeclaration): Pointer {
    if ('payload' in event) {
        const shape = payloadShape(
            event.payload,
            `the payload of ${name}`,
            event.command && MAX_COMMAND_SIZE,
        );
        return native.make('sage_event_type', {
            name,
            payload: writeType(native, shape),
            command: event.command,
        });
    }
    const { kind, label, min, max } = event.action;
    const action = native.make('sage_action', {
        name: name.slice(ACTION_PREFIX.length),
        kind,
        label,
        min,
        max,
    });
    return native.make('sage_event_type', {
        name,
        action,
        payload: native.address('sage_type_of_sage_action_value'),
    });
}

/** For an action whose payload the game declares as just a boolean, a number or x and y. */
export function plainAction(type: string, { kind }: ActionDeclaration, whole: Codec): Codec {
    const wanted = { digital: 'boolean', analog: 'number', two_axis: 'object' }[kind];
    return {
        read(memory, at) {
            const { x, y, down } = whole.read(memory, at) as { x: number; y: number; down: boolean };
            return kind === 'digital' ? down : kind === 'analog' ? x : Object.freeze({ x, y });
        },
        write(memory, at, value) {
            if (typeof value !== wanted || value === null)
                throw new SageError(
                    'invalid',
                    `the payload of ${type} must be ${kind === 'two_axis' ? '{ x, y }' : `a ${wanted}`}`,
                );
            const axes = (typeof value === 'object' ? value : { x: Number(value), y: 0 }) as {
                x: number;
                y: number;
            };
            whole.write(memory, at, { down: Boolean(axes.x || axes.y), player: 0, ...axes });
        },
    };
}
