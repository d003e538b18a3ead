import type { AnyEvent, EmitOptions, EventBus } from '../api/events.js';
import type { Teardown } from '../api/values.js';
import { SageError } from '../errors.js';
import type { Pointer } from '../native/bindings.js';
import type { EventType } from '../native/schema.js';
import { whole } from '../native/types.js';
import { readValue, writeValue } from '../native/values.js';
import { Handle, type Core } from './core.js';

// The generated declarations type the payloads, so `never` here stands for whichever event was asked for.
export class Bus extends Handle implements EventBus {
    readonly #core: Core;
    readonly #at: Pointer;
    readonly #exists: () => boolean;

    constructor(core: Core, at = core.bus, exists = (): boolean => true) {
        super();
        this.#exists = exists;
        this.#at = at;
        this.#core = core;
    }

    on(subscription: string, callback: (event: never) => void): Teardown {
        return this.#subscribe(null, [subscription], callback);
    }

    listen(subscription: string, callback: (event: AnyEvent) => void): Teardown {
        return this.on(subscription, callback);
    }

    register(subscriber: {
        id: string;
        subscriptions: readonly string[];
        receive(event: never): unknown;
    }): Teardown {
        const { id, subscriptions } = subscriber;
        return this.#subscribe(id ?? '', subscriptions, (event) => subscriber.receive(event));
    }

    emit(type: string, ...[value, options]: unknown[]): void {
        const { native, schema } = this.#core;
        const { senderID = 'ui', targetID } = (options ?? {}) as EmitOptions;
        const declared = schema.event(type);
        // Its id could by now be another entity's, and zero would broadcast.
        if (typeof targetID === 'object' ? !targetID.alive : targetID === 0) {
            throw new SageError('not_found', `the target of "${type}" does not exist`);
        }
        const target = typeof targetID === 'object' ? targetID.id : targetID;
        native.scope(() => {
            const payload = native.memory.temporary(declared.payload.size);
            writeValue(native.memory, whole(declared.payload), payload, value, `the payload of ${type}`);
            const address = typeof target === 'string' ? { targetName: target } : { target };
            const event = native.make('sage_event', {
                type: declared.at,
                payload,
                senderName: senderID,
                ...address,
            });
            if (native.c.sage_bus_emit(this.#at, event)) throw this.#error();
        });
    }

    drain(): void {
        const { native } = this.#core;
        this.#core.deliver(
            () => native.c.sage_bus_drain(this.#at),
            () => this.#error(),
        );
    }

    #error(): SageError {
        const { native } = this.#core;
        return native.error(native.c.sage_bus_error(this.#at));
    }

    #read(at: Pointer): AnyEvent {
        const { native, schema } = this.#core;
        const event = native.read('sage_event', at);
        const type = schema.eventAt.get(event.type) as EventType;
        return {
            type: type.name,
            payload: readValue(native.memory, whole(type.payload), event.payload),
            senderID: event.senderName ?? (event.sender || null),
            targetID: event.targetName ?? (event.target || null),
            senderEntity: event.sender,
        };
    }

    #subscribe(
        id: string | null,
        subscriptions: readonly string[],
        receive: (event: never) => unknown,
    ): Teardown {
        const { native, callbacks } = this.#core;
        const connect = (handle: number): Teardown => {
            const token = native.result('sage_token', (result) => {
                const list = native.memory.temporary(4 * (subscriptions.length + 1));
                subscriptions.forEach((subscription, i) => {
                    const text = native.text(subscription ?? '');
                    native.memory.view.setUint32(list + 4 * i, text, true);
                });
                native.c.sg_web_subscribe(result, this.#at, native.text(id), list, handle);
            });
            if (!token.bus) throw this.#error();
            return () => {
                if (this.#exists())
                    native.scope(() => native.c.sage_token_teardown(native.make('sage_token', token)));
            };
        };
        return callbacks.add((event) => receive(this.#read(event) as never), connect);
    }
}
