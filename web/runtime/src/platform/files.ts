import { SageError, type Native, type Pointer } from '@sage-c/core/internal';
import type { EngineOptions, Game } from '../api/engine.js';
import { download, type Progress } from './download.js';

interface Request {
    readonly abort: AbortController;
    size: number;
    expected: number;
    bytes: Pointer;
    failure?: { cause: unknown };
}

function inFolder(folder: string | URL, path: string): URL {
    const page = globalThis.document?.baseURI ?? globalThis.location?.href;
    const base = new URL(folder, page ?? process.getBuiltinModule('node:url').pathToFileURL('./'));
    if (!base.pathname.endsWith('/')) base.pathname += '/';
    // A level's paths are names of files: none is an address, and none leaves the folder's site.
    return new URL(`./${path.split('/').filter(Boolean).map(encodeURIComponent).join('/')}`, base);
}

async function read(
    game: Game,
    source: EngineOptions['assets'],
    path: string,
    signal: AbortSignal,
    progress: Progress,
): Promise<Uint8Array> {
    // So that the page's own reader never runs under C.
    await Promise.resolve();
    if (typeof source === 'function') return source(path);
    if (source !== undefined) return download(inFolder(source, path), signal, progress);
    const url = Object.hasOwn(game.assets, path) ? game.assets[path] : undefined;
    if (!url) throw new SageError('not_found', "no such file among the game's assets");
    return download(url, signal, progress);
}

/** The platform's `sage_files`. It fetches the app's data files first, so that `setup` sees their values. */
export async function provideFiles(
    native: Native,
    game: Game,
    { assets: source, signal: givenUp }: EngineOptions,
    ended: AbortSignal,
): Promise<void> {
    const requests = new Map<number, Request>();
    const early = new Map<string, number>();
    let last = 0;
    ended.addEventListener('abort', () => requests.forEach((request) => request.abort.abort()));

    async function fill(request: Request, path: string): Promise<void> {
        const { signal } = request.abort;
        try {
            const bytes = await read(game, source, path, signal, (size, expected) =>
                Object.assign(request, { size, expected }),
            );
            if (signal.aborted) return;
            const at = native.memory.allocate(bytes.length + 1);
            native.memory.bytes.set(bytes, at);
            Object.assign(request, { bytes: at, size: bytes.length, expected: bytes.length });
        } catch (cause) {
            request.failure = { cause };
        }
    }

    function open(path: string): Promise<void> {
        const request = { abort: new AbortController(), size: 0, expected: 0, bytes: 0 };
        requests.set(++last, request);
        return fill(request, path);
    }

    native.provide({
        sg_js_file_open(_: Pointer, at: Pointer): number {
            const path = native.memory.string(at);
            const handle = early.get(path);
            if (!early.delete(path)) void open(path);
            return handle ?? last;
        },
        sg_js_file_poll(_: Pointer, handle: number, state: Pointer, error: Pointer): number {
            const { failure, bytes, size, expected } = requests.get(handle) as Request;
            if (failure) return native.fail(error, failure.cause);
            native.write('sage_file_read', state, { done: bytes !== 0, bytes, size, expected });
            return 0;
        },
        sg_js_file_close(_: Pointer, handle: number): void {
            const request = requests.get(handle) as Request;
            requests.delete(handle);
            request.abort.abort();
            native.c.free(request.bytes);
        },
    });

    givenUp?.throwIfAborted();
    const arrivals: Promise<void>[] = [];
    for (let path; (path = native.memory.optionalString(native.c.sg_web_data_path(arrivals.length)));) {
        arrivals.push(open(path));
        early.set(path, last);
    }
    await new Promise((resolve) => {
        givenUp?.addEventListener('abort', resolve, { signal: ended });
        void Promise.all(arrivals).then(resolve);
    });
}
