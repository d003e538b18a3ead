// JavaScript drops what a function does not ask for. These checks make that an error.
import { SageError, show } from './errors.js';

type Method = (this: unknown, ...values: unknown[]) => unknown;

export function refuseExtra(name: string, most: number, values: ArrayLike<unknown>): void {
    for (let i = most; i < values.length; i++) {
        if (values[i] === undefined) continue;
        const limit = most ? `at most ${most} argument${most > 1 ? 's' : ''}` : 'no arguments';
        throw new SageError('invalid', `${name} takes ${limit}, and was given ${values.length}`);
    }
}

/** Has each method of the class refuse extra arguments. None may have a default or rest parameter. */
export function strict<Class extends { prototype: object }>(type: Class): Class {
    for (const [name, { value }] of Object.entries(Object.getOwnPropertyDescriptors(type.prototype))) {
        if (name === 'constructor' || typeof value !== 'function') continue;
        const method = value as Method;
        const most = method.length;
        const checked: Method = function (...values) {
            if (values.length > most) refuseExtra(name, most, values);
            return method.apply(this, values);
        };
        Object.defineProperty(type.prototype, name, { value: checked });
    }
    return type;
}

/** Throws unless `options` is an object with no other keys than these. */
export function checkKeys(options: unknown, known: readonly string[], what: string, advice = ''): void {
    if (typeof options !== 'object' || !options || Array.isArray(options))
        throw new SageError('invalid', `${what} must be an object, not ${show(options)}`);
    for (const key of Object.keys(options)) {
        if (!known.includes(key))
            throw new SageError('invalid', `${what} cannot have "${key}", only ${known.join(', ')}${advice}`);
    }
}
