import { SageError, show } from '../errors.js';

/** A game's read-only data. A change to it would be in no snapshot, so none is possible. */
export function frozenCopy(value: unknown, path = 'data'): unknown {
    if (typeof value !== 'function' && (typeof value !== 'object' || !value)) return value;
    if (Array.isArray(value)) return Object.freeze(value.map((item, i) => frozenCopy(item, `${path}[${i}]`)));
    const prototype = Object.getPrototypeOf(value) as object | null;
    if (prototype && Object.getPrototypeOf(prototype))
        throw new SageError(
            'invalid',
            `${path} must be plain data, not ${show(value)} that is a ${value.constructor.name}`,
        );
    const entries = Object.entries(value).map(([key, item]) => [key, frozenCopy(item, `${path}.${key}`)]);
    return Object.freeze(Object.fromEntries(entries));
}
