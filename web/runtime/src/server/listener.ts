// Takes players' WebSockets, on a port of its own or from the program's HTTP server.
import { messageOf, SageError } from '@sage-c/core/internal';
import { createServer, STATUS_CODES, type IncomingMessage, type Server } from 'node:http';
import { createServer as createSecureServer } from 'node:https';
import type { Socket } from 'node:net';
import type { WebSocketServer } from 'ws';
import { loadWs } from '../platform/ws.js';
import { Connections } from './connections.js';
import { answer, listen, portOf, shut, timeouts } from './http.js';
import type { Address, Lobby } from './lobby.js';
import type { Settings } from './settings.js';

const PROTOCOL = 'sage';
/** Beyond the limits on connections, so that a client can be told of them. */
const SPARE_SOCKETS = 64;
const SPARE_SOCKETS_PER_ADDRESS = 16;
/** A longer message ends its connection with no reason given. */
const MAX_PAYLOAD = 16 * 1024;

function createOwn({ certificate, privateKey, timeoutSeconds }: Settings): Server {
    const limits = timeouts(timeoutSeconds);
    if (!certificate) return createServer(limits);
    try {
        const [cert, key] = [certificate, privateKey!].map((pem) => Buffer.from(pem));
        return createSecureServer({ ...limits, cert, key, handshakeTimeout: limits.headersTimeout });
    } catch (cause) {
        const message = `certificate and privateKey must be the PEM text of a matching pair: ${messageOf(cause)}`;
        throw new SageError('invalid', message, { cause });
    }
}

function refuse(socket: Socket, status: number, message: string): void {
    const head = `HTTP/1.1 ${status} ${STATUS_CODES[status]}\r\nconnection: close\r\ncontent-type: text/plain; charset=utf-8`;
    socket.on('error', () => undefined);
    socket.end(`${head}\r\ncontent-length: ${Buffer.byteLength(message)}\r\n\r\n${message}`, () =>
        socket.destroy(),
    );
}

export class Listener {
    readonly #http: Server;
    readonly #webSockets: WebSocketServer;
    readonly #connections: Connections;
    /** Of its own port. */
    readonly #sockets = new Set<Socket>();
    readonly #socketsByAddress = new Map<bigint, number>();

    constructor(
        private readonly lobby: Lobby,
        private readonly settings: Settings,
    ) {
        this.#http = (settings.httpServer as Server | undefined) ?? createOwn(settings);
        this.#connections = new Connections(lobby);
        this.#webSockets = new (loadWs().WebSocketServer)({
            noServer: true,
            clientTracking: false,
            maxPayload: MAX_PAYLOAD,
            // Its own answers would pile up for a client that does not read.
            autoPong: false,
            handleProtocols: (offered) => offered.has(PROTOCOL) && PROTOCOL,
        });
    }

    get port(): number {
        return portOf(this.#http);
    }

    async start(): Promise<void> {
        const { httpServer, address, port, maxConnections } = this.settings;
        const http = this.#http.on('upgrade', this.#onUpgrade);
        if (httpServer) return;
        http.maxConnections = maxConnections + SPARE_SOCKETS;
        http.prependListener('connection', this.#onSocket);
        http.on('request', (_, response) => answer(response, 400, "this port takes a game's WebSocket\n"));
        await listen(http, address, port, (error) => this.lobby.callbacks.report(error));
    }

    /** Takes no more connections at once, and then waits for those that C has closed. */
    async stop(): Promise<void> {
        const http = this.#http.off('upgrade', this.#onUpgrade).off('connection', this.#onSocket);
        const closed = !this.settings.httpServer && shut(http);
        await this.#connections.finish();
        for (const socket of this.#sockets) socket.destroy();
        await closed;
    }

    /** One with no address has gone already, or came through a Unix socket. */
    #peerOf(socket: Socket): Address {
        return this.lobby.address(socket.remoteAddress?.split('%')[0] ?? '') ?? this.lobby.address('::')!;
    }

    readonly #onSocket = (socket: Socket): void => {
        const counts = this.#socketsByAddress;
        const address = this.lobby.screenSocket(this.#peerOf(socket));
        const most = this.settings.maxPerAddress + SPARE_SOCKETS_PER_ADDRESS;
        if (address === null || (address !== undefined && (counts.get(address) ?? 0) >= most))
            return void socket.destroy();
        const count = (change: number): void => {
            if (address === undefined) return;
            const now = (counts.get(address) ?? 0) + change;
            if (now) counts.set(address, now);
            else counts.delete(address);
        };
        count(1);
        this.#sockets.add(socket);
        socket.once('close', () => this.#sockets.delete(socket) && count(-1));
    };

    readonly #onUpgrade = (request: IncomingMessage, socket: Socket, head: Buffer): void => {
        const { headers, url = '' } = request;
        const ours = headers['sec-websocket-protocol']?.split(',').some((each) => each.trim() === PROTOCOL);
        // It may be another listener's, as Vite's own is.
        if (!ours && this.#http.listenerCount('upgrade') > 1) return;
        try {
            const upgrade = this.lobby.screenUpgrade({
                peer: this.#peerOf(socket),
                path: url.split('?')[0]!,
                host: headers.host ?? null,
                origin: headers.origin ?? null,
                forwardedFor: (headers['x-forwarded-for'] as string | undefined) ?? null,
            });
            if ('status' in upgrade) return refuse(socket, upgrade.status, upgrade.message);
            this.#webSockets.handleUpgrade(request, socket, head, (made) =>
                this.#connections.add(made, upgrade),
            );
        } catch (error) {
            socket.destroy();
            this.lobby.callbacks.report(error);
        }
    };
}
