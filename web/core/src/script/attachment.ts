// What `behavior()` gives a constructor. Whatever that writes to it becomes the class's starting state.
import { SageError } from '../errors.js';
import { plainOf } from './fields.js';

export const ATTACHMENT = Symbol.for('sage.attachment');

export interface Attachment {
    /** A class, or the name of a compiled game's behavior. */
    readonly type: unknown;
    readonly start: unknown;
}

type Values = Record<string | symbol, unknown>;

function isObject(value: unknown): value is Values {
    return typeof value === 'object' && value !== null && !Array.isArray(value);
}

/** `given` returns what has been written at this path, and with true makes room for it. */
function recorder(
    path: string,
    defaults: Values | undefined,
    given: (create: boolean) => Values | undefined,
    self?: Attachment,
): object {
    return new Proxy(
        {},
        {
            get(_, key): unknown {
                if (key === ATTACHMENT) return self;
                if (key === Symbol.toPrimitive || key === 'constructor')
                    throw new SageError(
                        'refused',
                        `${path} is not known before the entity is spawned: use onSpawn`,
                    );
                if (typeof key === 'symbol') return undefined;
                const written = given(false);
                const value = written && key in written ? written[key] : defaults?.[key];
                // An array is changed in place, so the class needs one of its own.
                if (Array.isArray(value)) return (given(true)![key] = written?.[key] ?? plainOf(value));
                if (!isObject(value) && (value !== undefined || defaults)) return value;
                return recorder(`${path}.${key}`, defaults?.[key] as Values | undefined, (create) => {
                    const outer = given(create);
                    return (create ? (outer![key] ??= {}) : outer?.[key]) as Values | undefined;
                });
            },
            set(_, key, value): boolean {
                given(true)![key] = value;
                return true;
            },
        },
    );
}

/** `defaults` is undefined for one of the engine's behaviors. */
export function attachment(type: unknown, start: unknown, defaults: unknown): object {
    const own = plainOf(start ?? {}) as Values;
    const name = typeof type === 'function' ? type.name : String(type);
    return recorder(name, defaults as Values | undefined, () => own, { type, start: own });
}
