import type { AnyEvent, EventBus } from '../api/events.js';
import type { Teardown } from '../api/values.js';
import { checkKeys, refuseExtra, strict } from '../arguments.js';
import { SageError, show } from '../errors.js';
import type { Pointer } from '../native/bindings.js';
import { adviceOnEvents } from '../native/schema.js';
import { addressOf, makePayload, readEvent, targetFields } from './events.js';
import { Handle } from './handle.js';
import type { Host } from './host.js';

interface LooseEvent {
    type: string;
    payload?: unknown;
    senderID?: unknown;
    targetID?: unknown;
}

interface LooseSubscriber {
    id: string;
    subscriptions?: readonly string[];
    receive(event: never): unknown;
}

/** Either form of `emit`'s arguments, as one whole event. */
export function wholeEvent(first: unknown, payload: unknown, options: unknown): LooseEvent {
    if (typeof first === 'string') {
        if (options !== undefined) checkKeys(options, ['senderID', 'targetID'], "emit's options");
        return { ...(options as object | undefined), type: first, payload };
    }
    checkKeys(first, ['type', 'payload', 'senderID', 'targetID', 'senderEntity'], 'an event');
    refuseExtra('emit with a whole event', 1, [first, payload, options]);
    return first as LooseEvent;
}

// The game's declarations type the payloads, so `never` here stands for whichever event was asked for.
export class Bus extends Handle implements EventBus {
    readonly #host: Host;
    readonly #at: Pointer;
    readonly #exists: () => boolean;

    constructor(host: Host, at: Pointer, exists = (): boolean => true) {
        super();
        this.#exists = exists;
        this.#at = at;
        this.#host = host;
    }

    get drainPassLimit(): number {
        return this.#host.native.c.sg_bus_pass_limit(this.#open);
    }

    set drainPassLimit(limit: number) {
        if (!Number.isInteger(limit) || limit < 1 || limit >= 2 ** 31)
            throw new SageError(
                'invalid',
                `drainPassLimit must be a whole number from 1 up, not ${show(limit)}`,
            );
        this.#host.native.c.sg_bus_set_pass_limit(this.#open, limit);
    }

    on(subscription: string, callback: (event: never) => void): Teardown {
        if (typeof callback !== 'function')
            throw new SageError('invalid', `a listener must be a function, not ${show(callback)}`);
        return this.#subscribe(null, [subscription], callback);
    }

    listen(subscription: string, callback: (event: AnyEvent) => void): Teardown {
        return this.on(subscription, callback);
    }

    register(subscriber: LooseSubscriber, subscriptions?: readonly string[]): Teardown {
        const listed: unknown = subscriptions ?? subscriber.subscriptions ?? [];
        if (subscriptions && subscriber.subscriptions && subscriptions !== subscriber.subscriptions)
            throw new SageError('invalid', 'give the subscriptions in the subscriber or after it, not both');
        if (!Array.isArray(listed) || typeof subscriber.receive !== 'function')
            throw new SageError('invalid', 'register takes { id, receive } and an array of subscriptions');
        return this.#subscribe(subscriber.id ?? '', listed as string[], (event) => subscriber.receive(event));
    }

    emit(first: unknown, value?: unknown, options?: unknown): void {
        const host = this.#host;
        const { native, schema } = host;
        const { type, payload, senderID, targetID } = wholeEvent(first, value, options);
        const declared = schema.event(type);
        const target = addressOf(host, type, targetID);
        native.scope(() => {
            const event = native.make('sage_event', {
                type: declared.at,
                payload: makePayload(host, declared, payload),
                ...(typeof senderID === 'number'
                    ? { sender: senderID }
                    : { senderName: (senderID ?? 'ui') as string }),
                ...targetFields(target),
            });
            if (native.c.sage_bus_emit(this.#open, event)) throw this.#error();
        });
    }

    drain(): void {
        const host = this.#host;
        host.deliver(
            this.#open,
            () => host.native.c.sage_bus_drain(this.#at),
            () => this.#error(),
        );
    }

    get #open(): Pointer {
        if (!this.#exists()) throw new SageError('refused', 'the bus has been disposed of');
        return this.#at;
    }

    #error(): SageError {
        const { native } = this.#host;
        const error = native.error(native.c.sage_bus_error(this.#at));
        return error.code === 'not_found'
            ? new SageError(error.code, error.message + adviceOnEvents())
            : error;
    }

    #subscribe(
        id: string | null,
        subscriptions: readonly string[],
        receive: (event: never) => unknown,
    ): Teardown {
        const host = this.#host;
        const { native, callbacks } = host;
        const connect = (handle: number): Teardown => {
            const token = native.result('sage_token', (result) => {
                const list = native.memory.temporaryPointers(
                    subscriptions.map((each) => native.text(each ?? '')),
                );
                native.c.sg_web_subscribe(result, this.#open, native.text(id), list, handle);
            });
            if (!token.bus) throw this.#error();
            return () => {
                if (this.#exists())
                    native.scope(() => native.c.sage_token_teardown(native.make('sage_token', token)));
            };
        };
        return callbacks.add((event) => receive(readEvent(host, event) as never), connect);
    }
}
strict(Bus);
