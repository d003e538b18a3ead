import type { SAGE_STATUS } from './native/bindings.js';

// Written out, because they are public API.
// prettier-ignore
const CODES = [
    'ok', 'memory', 'limit', 'invalid', 'not_found', 'exists', 'refused', 'callback', 'corrupt', 'mismatch',
    'diverged', 'io', 'unsupported',
] as const satisfies typeof SAGE_STATUS;

/** The kind of a failure, as `sage_status`. */
export type ErrorCode = Exclude<(typeof CODES)[number], 'ok'>;

/** A failure's kind, and a sentence naming its cause. */
export class SageError extends Error {
    override readonly name = 'SageError';

    // A program may hold two copies of this package, since the runtime carries its own.
    static override [Symbol.hasInstance](value: unknown): boolean {
        if (this !== SageError) return Function.prototype[Symbol.hasInstance].call(this, value);
        return value instanceof Error && value.name === 'SageError' && 'code' in value;
    }

    constructor(
        readonly code: ErrorCode,
        message: string,
        options?: ErrorOptions,
    ) {
        super(message, options);
    }
}

export function fromStatus(status: number, message: string, options?: ErrorOptions): SageError {
    const code = CODES[status];
    return new SageError(code && code !== 'ok' ? code : 'invalid', message, options);
}

export function statusOf(error: unknown): number {
    return CODES.indexOf(error instanceof SageError ? error.code : 'io');
}

export function messageOf(error: unknown): string {
    return error instanceof Error ? error.message : String(error);
}

/** A value as a message shows it. */
export function show(value: unknown): string {
    if (typeof value === 'string') return JSON.stringify(value.slice(0, 80));
    if (typeof value === 'function') return 'a function';
    if (typeof value === 'object' && value) return Array.isArray(value) ? 'an array' : 'an object';
    return String(value);
}
