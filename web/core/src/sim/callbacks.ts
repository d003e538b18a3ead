import type { LogLevel, Teardown } from '../api/values.js';
import { defer } from '../defer.js';
import { messageOf, type SageError } from '../errors.js';
import type { Pointer } from '../native/bindings.js';
import type { Native } from '../native/native.js';
import { restoreScope, scope } from './scope.js';

function logToConsole(level: LogLevel, message: string): void {
    console[level === 'error' ? 'error' : level === 'warning' ? 'warn' : 'info']('sage: %s', message);
}

/** Runs the page's code when C asks, and keeps what it throws from unwinding through C. */
export class Callbacks {
    readonly errorListeners = new Set<(error: Error) => void>();
    /** How many of the page's functions are running under C. */
    depth = 0;
    readonly #functions = new Map<number, (argument: Pointer) => unknown>();
    #last = 0;
    #thrown: unknown[] | undefined;

    constructor(private readonly native: Native) {
        const call = (handle: number, argument: Pointer): boolean =>
            this.guard(() => this.#functions.get(handle)?.(argument)) === true;
        native.provide({
            sg_js_event: (handle, event) => Number(call(handle, event)),
            sg_js_frame: (_: Pointer, handle: number, frame: Pointer) => call(handle, frame),
        });
    }

    /** Sends C's log lines to a function. */
    log(write = logToConsole): void {
        const { native } = this;
        native.provide({
            sg_js_log: (_user: Pointer, level: number, _status: number, message: Pointer) =>
                this.guard(() =>
                    write(
                        native.enumName('sage_logger', 'level', level) as LogLevel,
                        native.memory.string(message),
                    ),
                ),
        });
    }

    /** `connect` hands the function's number to C, and returns what disconnects it. */
    add(callback: (argument: Pointer) => unknown, connect: (handle: number) => Teardown): Teardown {
        const handle = ++this.#last;
        const disconnect = connect(handle);
        this.#functions.set(handle, callback);
        return () => {
            if (this.#functions.delete(handle)) disconnect();
        };
    }

    clear(): void {
        this.#functions.clear();
    }

    guard<T>(run: () => T): T | undefined {
        let result: T | undefined;
        // A logger is outside the simulation, even while a behavior's call has it write.
        const { host, holder, at } = scope;
        restoreScope(undefined, undefined, 0);
        this.depth++;
        try {
            result = run();
        } catch (error) {
            if (this.#thrown) this.#thrown.push(error);
            else if (error !== this.native.crash) defer(() => this.report(error));
        } finally {
            this.depth--;
            if (!this.native.closed) restoreScope(host, holder, at);
        }
        // The C that called this must not go on after a crash in a call from it.
        if (this.native.crash) throw this.native.crash;
        return result;
    }

    /** Runs a call that delivers events and returns C's failures. Then throws those and the page's together. */
    gather(run: () => SageError[]): void {
        const outer = this.#thrown;
        const errors: unknown[] = (this.#thrown = []);
        try {
            for (const error of run()) errors.push(error);
        } finally {
            this.#thrown = outer;
        }
        if (!errors.length) return;
        const more = errors.length > 1 ? ` (and ${errors.length - 1} more)` : '';
        throw new AggregateError(errors, messageOf(errors[0]) + more);
    }

    /** For a failure that has no caller to throw to. */
    report(thrown: unknown): void {
        const error = thrown instanceof Error ? thrown : new Error(String(thrown), { cause: thrown });
        if (!this.errorListeners.size) console.error(error);
        for (const listener of [...this.errorListeners]) {
            try {
                listener(error);
            } catch (another) {
                console.error(another);
            }
        }
    }
}
