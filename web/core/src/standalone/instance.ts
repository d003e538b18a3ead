// An instance of the C core alone. A bus has one, and so does a simulation that was made without a bus.
import coreWasm from '../../wasm/core.js';
import type { LogOptions } from '../api/simulation.js';
import { SageError } from '../errors.js';
import type { Imports, Pointer, Records } from '../native/bindings.js';
import { compileEmbedded } from '../native/embedded.js';
import { Native } from '../native/native.js';
import { NativeSchema } from '../native/schema.js';
import { Program } from '../script/program.js';
import { Callbacks } from '../sim/callbacks.js';

let compiled: WebAssembly.Module | undefined;

function instantiate(): Native {
    const module = (compiled ??= compileEmbedded(coreWasm));
    const host: Partial<Imports> = {};
    let native: Native | undefined = undefined;
    const imports: Record<string, Record<string, (...values: never[]) => unknown>> = {};
    for (const { module: from, name } of WebAssembly.Module.imports(module)) {
        (imports[from] ??= {})[name] = (...values) => {
            if (name === 'emscripten_notify_memory_growth') return native?.memory.renew();
            // The rest of what the C library imports is for printing and exiting, which only an abort does.
            const provided = host[name as keyof Imports] as ((...given: never[]) => unknown) | undefined;
            if (!provided) throw new Error(`the core called ${name}`);
            return provided(...values);
        };
    }
    const { exports } = new WebAssembly.Instance(module, imports);
    (exports._initialize as () => void)();
    return (native = new Native(exports, imports, { host }));
}

/** A table of classes and events, ready for simulations and buses. */
export interface Table {
    readonly program: Program;
    readonly schema: NativeSchema;
    /** The `sage_schema`. */
    readonly at: Pointer;
}

export class CoreInstance {
    readonly native = instantiate();
    readonly callbacks = new Callbacks(this.native);
    readonly logger: Records['sage_logger'];

    /** Every failure is thrown, so by default nothing is logged but warnings. */
    constructor({ logLevel = 'warning', onLog }: LogOptions) {
        const { native } = this;
        const level = native.enumValue('sage_logger', 'level', logLevel);
        this.logger = native.result('sage_logger', (at) => native.c.sg_web_logger(at, level));
        this.callbacks.log(
            onLog ??
                ((severity, message) =>
                    severity === 'error' ||
                    console[severity === 'warning' ? 'warn' : 'info']('sage: %s', message)),
        );
    }

    declare(classes: unknown, events: Readonly<Record<string, unknown>> | undefined): Table {
        const { native } = this;
        // So that classes which hear of players joining can be tested here too.
        const base = native.address('sage_session_game');
        const baseSchema = new NativeSchema(
            native,
            this.create((error) => native.c.sage_schema_create(base, 0, error)),
        );
        const program = new Program(native, { name: 'game', classes, events, base, baseSchema });
        try {
            const at = this.create((error) => native.c.sage_schema_create(program.game, 0, error));
            const schema = new NativeSchema(native, at);
            program.complete(schema);
            return { program, schema, at };
        } catch (error) {
            throw error instanceof SageError ? program.explain(error) : error;
        }
    }

    /** Runs a call that makes something, and throws its failure. */
    create(call: (error: Pointer) => Pointer): Pointer {
        const { native } = this;
        return native.scope(() => {
            const error = native.make('sage_error');
            const made = call(error);
            if (!made) throw native.error(error);
            return made;
        });
    }
}
