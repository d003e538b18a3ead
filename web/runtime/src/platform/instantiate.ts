import { messageOf, Native, SageError, type EmscriptenModule } from '@sage-c/core/internal';
import type { EngineOptions, Game } from '../api/engine.js';
import { download } from './download.js';

// Engines of one game share its compiled code.
const compiled = new WeakMap<Game, WebAssembly.Module>();

async function compile(game: Game, { wasm, signal, onProgress }: EngineOptions): Promise<WebAssembly.Module> {
    if (wasm) return wasm instanceof WebAssembly.Module ? wasm : WebAssembly.compile(wasm);
    let module = compiled.get(game);
    if (!module) {
        const bytes = await download(game.wasm, signal, (size) =>
            onProgress?.(Math.min(size / game.wasmSize, 1)),
        );
        compiled.set(game, (module = await WebAssembly.compile(bytes)));
    }
    onProgress?.(1);
    return module;
}

async function start(game: Game, module: WebAssembly.Module): Promise<Native> {
    let exports: WebAssembly.Exports = {};
    let native: Native | undefined = undefined;
    let given: WebAssembly.Imports = {};
    const made = await new Promise((resolve, reject) => {
        const instantiateWasm = (
            imports: WebAssembly.Imports,
            receive: (made: WebAssembly.Instance) => void,
        ): object => {
            given = imports;
            const resize = imports.env!.emscripten_resize_heap as (size: number) => unknown;
            imports.env!.emscripten_resize_heap = (size: number): unknown => {
                const grown = resize(size);
                if (native && !native.closed) native.memory.renew();
                return grown;
            };
            WebAssembly.instantiate(module, imports)
                .then((instance) => {
                    exports = instance.exports;
                    receive(instance);
                })
                .catch(reject);
            return {};
        };
        game.create({ host: {}, instantiateWasm }).then(resolve, reject);
    });
    return (native = new Native(exports, given, made as EmscriptenModule));
}

/** Downloads a game's code if need be, and makes a new instance of it. */
export async function instantiate(game: Game, options: EngineOptions): Promise<Native> {
    try {
        return await start(game, await compile(game, options));
    } catch (cause) {
        options.signal?.throwIfAborted();
        const from = options.wasm ? 'the bytes given' : game.wasm.href;
        const message = `the game's code could not be loaded from ${from}: ${messageOf(cause)}`;
        throw new SageError(cause instanceof SageError ? cause.code : 'corrupt', message, { cause });
    }
}
