// What a game's code throws is reported to C, and never unwinds through it.
import { messageOf, SageError } from '../errors.js';
import type { Holder } from './holders.js';

/** How V8, SpiderMonkey and JavaScriptCore say that a property is not one of the declared fields. */
const STRAY_STATE = /not extensible|private (field|member|method)|Receiver must be an instance/;

function explain(thrown: unknown): unknown {
    if (!(thrown instanceof TypeError) || !STRAY_STATE.test(thrown.message)) return thrown;
    const advice =
        'State must be a field with a starting value, and `private` in place of #, or it could not roll back';
    const error = new SageError('refused', `${thrown.message}. ${advice}`, { cause: thrown });
    error.stack = thrown.stack?.replace(String(thrown), String(error));
    return error;
}

/** Throws if what a method returned is a promise. */
export function refusePromise(holder: Holder, method: { name: string }, result: unknown): void {
    if (!(result instanceof Promise)) return;
    result.catch(() => undefined);
    const name = `${holder.constructor.name}.${method.name}`;
    throw new SageError(
        'refused',
        `${name} returned a promise, and a step cannot wait: use a timer or a state machine`,
    );
}

export function fail({ $spawn: spawn, $behavior: behavior }: Holder, thrown: unknown): undefined {
    const { native } = spawn.host;
    // The C that called this must not go on after a crash in a call from it.
    if (native.crash) throw native.crash;
    const error = explain(thrown);
    spawn.host.remember(error, behavior.name);
    const message = native.fit('sage_error', 'message', messageOf(error));
    native.scope(() => native.c.sg_web_fail(spawn.self(), native.text(message)));
    return undefined;
}
