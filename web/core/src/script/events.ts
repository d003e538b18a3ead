// A game's own event types, from the build step or from the `events` option.
import { SageError } from '../errors.js';
import type { Pointer } from '../native/bindings.js';
import type { Native } from '../native/native.js';
import { DECLARED_EVENTS } from '../native/schema.js';
import type { Codec } from '../native/values.js';
import { describe } from './fields.js';
import type { ActionDeclaration, EventDeclaration } from './layout.js';
import { payloadShape, writeType } from './tables.js';

const ACTION_PREFIX = 'action:';

function declare(type: string, like: unknown): EventDeclaration {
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
        const payload = writeType(native, payloadShape(event.payload, `the payload of ${name}`));
        return native.make('sage_event_type', { name, payload });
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
