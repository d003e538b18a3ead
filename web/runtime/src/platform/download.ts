import { messageOf, SageError } from '@sage-c/core/internal';

export type Progress = (size: number, expected: number) => void;

// SAGE_MAX_FILE_SIZE.
const MAX_FILE_SIZE = 2 ** 30;

async function readFile(url: URL, signal?: AbortSignal): Promise<Uint8Array<ArrayBuffer>> {
    try {
        // Not an import, which a bundler would try to follow.
        return await process.getBuiltinModule('node:fs/promises').readFile(url, { signal });
    } catch (cause) {
        const missing = (cause as { code?: unknown }).code === 'ENOENT';
        throw new SageError(missing ? 'not_found' : 'io', missing ? 'no such file' : messageOf(cause), {
            cause,
        });
    }
}

function checkResponse(url: URL, { ok, status, headers }: Response): void {
    if (status === 404) throw new SageError('not_found', 'no such file (HTTP 404)');
    if (!ok) throw new SageError('io', `the server answered HTTP ${status}`);
    // Servers of single-page apps answer every unknown path with the app.
    if (headers.get('content-type')?.startsWith('text/html') && !/\.html?$|^text\/html/.test(url.pathname)) {
        throw new SageError('not_found', 'no such file (the server sent a web page in its place)');
    }
}

async function fetchBytes(
    url: URL,
    signal?: AbortSignal,
    progress?: Progress,
): Promise<Uint8Array<ArrayBuffer>> {
    const response = await fetch(url, { signal });
    checkResponse(url, response);
    // Of the compressed bytes, if they are compressed.
    const expected = Number(response.headers.get('content-length')) || 0;
    const reader = response.body?.getReader();
    const chunks: Uint8Array<ArrayBuffer>[] = [];
    let size = 0;
    for (let next = await reader?.read(); next?.value; next = await reader?.read()) {
        chunks.push(next.value);
        size += next.value.length;
        if (Math.max(size, expected) > MAX_FILE_SIZE) {
            await reader?.cancel();
            throw new SageError('limit', `the file is larger than the limit of ${MAX_FILE_SIZE >> 20} MiB`);
        }
        progress?.(size, expected && Math.max(size, expected));
    }
    const bytes = new Uint8Array(size);
    let offset = 0;
    for (const chunk of chunks) {
        bytes.set(chunk, offset);
        offset += chunk.length;
    }
    return bytes;
}

/** A whole file, from the network or under Node from disk. A failure's message is the cause alone. */
export async function download(
    url: URL,
    signal?: AbortSignal,
    progress?: Progress,
): Promise<Uint8Array<ArrayBuffer>> {
    if (url.protocol === 'file:' && typeof process !== 'undefined') return readFile(url, signal);
    try {
        return await fetchBytes(url, signal, progress);
    } catch (cause) {
        if (cause instanceof SageError) throw cause;
        throw new SageError('io', `the download failed (${messageOf(cause)})`, { cause });
    }
}
