import {
    Handle,
    NativeSchema,
    SageError,
    strict,
    type AnyEvent,
    type Bus,
    type Teardown,
} from '@sage-c/core/internal';
import type { EngineEventBus } from '../api/engine.js';
import type { Core } from './core.js';

/** A view of the one bus. */
export class OwnEvents extends Handle implements EngineEventBus {
    readonly #core: Core;
    readonly #bus: Bus;
    #types: ReadonlySet<string> | undefined;

    constructor(core: Core, bus: Bus) {
        super();
        this.#core = core;
        this.#bus = bus;
    }

    subscribe(subscription: string, callback: (event: never) => void): Teardown {
        const types = (this.#types ??= this.#listTypes());
        const prefix = subscription.endsWith(':*') && subscription.slice(0, -1);
        if (!(prefix ? [...types].some((type) => type.startsWith(prefix)) : types.has(subscription)))
            throw new SageError(
                'not_found',
                `"${subscription}" is none of the engine's own events: use engine.bus.on`,
            );
        return this.#bus.listen(
            subscription,
            (event: AnyEvent) => types.has(event.type) && callback(event as never),
        );
    }

    #listTypes(): Set<string> {
        const { native } = this.#core;
        const schema = native.c.sage_world_schema_create(0, 0, 0);
        if (!schema) throw new SageError('memory', "out of memory for the engine's table");
        const types = new Set(new NativeSchema(native, schema).events.keys());
        native.c.sage_schema_destroy(schema);
        return types;
    }
}
strict(OwnEvents);
