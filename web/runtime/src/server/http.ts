// What the players' port and the status port do alike.
import { messageOf, SageError } from '@sage-c/core/internal';
import { once } from 'node:events';
import type { Server, ServerOptions, ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';

/** A socket that does not finish its request in time is closed. */
export function timeouts(seconds: number): ServerOptions {
    const limit = Math.ceil(seconds * 1000);
    return {
        headersTimeout: limit,
        requestTimeout: limit,
        connectionsCheckingInterval: Math.ceil(limit / 4),
    };
}

/** Every answer closes its connection. */
export function answer(
    response: ServerResponse,
    status: number,
    body: string | Uint8Array,
    format = '',
): void {
    const type = `text/plain; ${format}charset=utf-8`;
    response.writeHead(status, { 'content-type': type, connection: 'close' }).end(body);
}

/** `report` hears any later failure to accept, which would otherwise end the process. */
export async function listen(
    server: Server,
    address: string,
    port: number,
    report: (error: Error) => void,
): Promise<void> {
    try {
        await once(server.listen(port, address), 'listening');
    } catch (cause) {
        throw new SageError('io', `cannot listen on TCP ${address}:${port}: ${messageOf(cause)}`, { cause });
    }
    server.on('error', report);
}

export function portOf(server: Server): number {
    return (server.address() as AddressInfo | null)?.port ?? 0;
}

export function shut(server: Server): Promise<unknown> {
    const closed = new Promise((resolve) => server.close(resolve));
    server.closeAllConnections();
    return closed;
}
