import { SageError, show } from '../errors.js';
import type { Native } from '../native/native.js';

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

/** What tells one game's data from another's, whatever the order of its keys. */
export function hashOfData(native: Native, data: unknown): bigint {
    const ordered = (_: string, value: unknown): unknown => {
        if (typeof value === 'bigint' || typeof value === 'number') return `${typeof value} ${value}`;
        if (typeof value !== 'object' || !value || Array.isArray(value)) return value;
        return Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1)));
    };
    return native.scope(() =>
        BigInt.asUintN(64, native.c.sage_hash_string(0n, native.text(JSON.stringify(data, ordered)))),
    );
}
