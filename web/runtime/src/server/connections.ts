// Players' WebSockets, as the transports that C reads and writes.
import type { Pointer } from '@sage-c/core/internal';
import type { WebSocket } from 'ws';
import { MAX_MESSAGE_SIZE, RECEIVED } from '../platform/sockets.js';
import type { Lobby, Upgrade } from './lobby.js';

/** Each way. Past this, messages are dropped, and the session sends again what matters. */
const MAX_WAITING_BYTES = 128 * 1024;
/** About what a waiting message costs beside its bytes. */
const MESSAGE_OVERHEAD = 64;
/** For a closed connection's last messages to go out. */
const LINGER_MILLISECONDS = 1000;

interface Connection {
    readonly socket: WebSocket;
    readonly inbox: Uint8Array[];
    waitingBytes: number;
}

export class Connections {
    /** Those that C holds, by the buffer that each receives into. */
    readonly #held = new Map<Pointer, Connection>();
    /** Each socket that has yet to close, and its closing. */
    readonly #sockets = new Map<WebSocket, Promise<unknown>>();

    constructor(private readonly lobby: Lobby) {
        lobby.native.provide({
            sg_js_socket_send: (at: Pointer, bytes: Pointer, size: number) => this.#send(at, bytes, size),
            sg_js_socket_receive: (at: Pointer, bytes: Pointer, size: Pointer) =>
                this.#receive(at, bytes, size),
            sg_js_socket_close: (at: Pointer) => this.#close(at),
        });
    }

    add(socket: WebSocket, upgrade: Upgrade): void {
        const { lobby } = this;
        // Its closing follows, and tells the session.
        socket.on('error', () => undefined);
        this.#sockets.set(socket, new Promise((resolve) => socket.once('close', resolve)));
        socket.once('close', () => this.#sockets.delete(socket));
        socket.on('ping', (data) => this.#hasRoom(socket) && socket.pong(data));

        const buffer = lobby.native.memory.allocate(MAX_MESSAGE_SIZE + 1);
        const connection: Connection = { socket, inbox: [], waitingBytes: 0 };
        this.#held.set(buffer, connection);
        socket.on('message', (data: Buffer) => {
            if (connection.waitingBytes >= MAX_WAITING_BYTES) return;
            // One byte too many is enough for the session to refuse it. A copy frees the socket's larger buffer.
            const message = new Uint8Array(data.subarray(0, MAX_MESSAGE_SIZE + 1));
            connection.inbox.push(message);
            connection.waitingBytes += message.length + MESSAGE_OVERHEAD;
        });
        if (lobby.accept(buffer, upgrade)) socket.once('close', () => lobby.uncount(upgrade));
    }

    /** Waits for the goodbyes. After a crash, C has closed nothing. */
    async finish(): Promise<void> {
        for (const { socket } of this.#held.values()) socket.terminate();
        await Promise.all(this.#sockets.values());
    }

    #hasRoom(socket: WebSocket): boolean {
        return socket.readyState === socket.OPEN && socket.bufferedAmount < MAX_WAITING_BYTES;
    }

    #send(at: Pointer, bytes: Pointer, size: number): void {
        const { socket } = this.#held.get(at)!;
        if (this.#hasRoom(socket)) socket.send(this.lobby.native.memory.copy(bytes, size));
    }

    #receive(at: Pointer, bytes: Pointer, size: Pointer): number {
        const connection = this.#held.get(at)!;
        const { socket, inbox } = connection;
        const message = inbox.shift();
        if (!message) return socket.readyState === socket.OPEN ? RECEIVED.nothing : RECEIVED.end;
        connection.waitingBytes -= message.length + MESSAGE_OVERHEAD;
        const { memory } = this.lobby.native;
        memory.bytes.set(message, at);
        memory.view.setUint32(bytes, at, true);
        memory.view.setUint32(size, message.length, true);
        return RECEIVED.message;
    }

    #close(at: Pointer): void {
        const { socket } = this.#held.get(at)!;
        this.#held.delete(at);
        this.lobby.native.c.free(at);
        if (socket.readyState === socket.CLOSED) return;
        socket.removeAllListeners('message').close(1000);
        const timer = setTimeout(() => socket.terminate(), LINGER_MILLISECONDS);
        socket.once('close', () => clearTimeout(timer));
    }
}
