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

    constructor(
        readonly code: ErrorCode,
        message: string,
        options?: ErrorOptions,
    ) {
        super(message, options);
    }
}

export function fromStatus(status: number, message: string): SageError {
    const code = CODES[status];
    return new SageError(code && code !== 'ok' ? code : 'invalid', message);
}

export function statusOf(error: unknown): number {
    return CODES.indexOf(error instanceof SageError ? error.code : 'io');
}

export function messageOf(error: unknown): string {
    return error instanceof Error ? error.message : String(error);
}
