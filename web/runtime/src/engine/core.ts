import {
    Host,
    NativeSchema,
    type Callbacks,
    type Native,
    type Pointer,
    type SageError,
} from '@sage-c/core/internal';

/** What the parts of an engine share. */
export class Core extends Host {
    readonly bus: Pointer;
    /** Frames begun so far. */
    frames = 0;
    readonly beforeFrame: (() => void)[] = [];
    readonly afterFrame: (() => void)[] = [];

    /** `ended` is aborted when the engine is disposed of. */
    constructor(
        native: Native,
        callbacks: Callbacks,
        readonly engine: Pointer,
        readonly ended: AbortSignal,
    ) {
        const bus = native.c.sage_engine_bus(engine);
        super(native, callbacks, new NativeSchema(native, native.c.sage_bus_schema(bus)));
        this.bus = bus;
    }

    protected get absence(): string {
        return 'there is no simulation until a level is active';
    }

    protected current(): Pointer {
        return this.native.unwatched.sage_engine_sim(this.engine);
    }

    /** Whether any of the game's or the page's code is running under C. */
    get busy(): boolean {
        return this.callbacks.depth > 0 || this.running !== 0;
    }

    /** Runs an engine call in a scope of its own, and throws its failure. */
    check(call: () => number): void {
        if (this.native.scope(call)) throw this.engineError();
    }

    engineError(): SageError {
        const { status, message } = this.native.read(
            'sage_error',
            this.native.c.sage_engine_error(this.engine),
        );
        return this.failure(status, message);
    }

    /** All that failed in the frame that has just failed. */
    frameErrors(): SageError[] {
        const first = this.engineError();
        const failures = this.failures(this.bus);
        // The list has the steps' failures, and a level's comes before them. Only the prefixes differ.
        const cause = failures[0]?.message.split(': ').at(-1)?.slice(0, 100);
        return cause !== undefined && first.message.includes(cause) ? failures : [first, ...failures];
    }
}
