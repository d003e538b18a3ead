import { messageOf, SageError, type Native, type Pointer } from '@sage-c/core/internal';
import { loadWs } from './ws.js';

// As sage/transport.h has them.
export const MAX_MESSAGE_SIZE = 1200;
export const RECEIVED = { nothing: 0, message: 1, end: 2 };
// Past these, messages are dropped, and the session sends again what matters.
const MAX_WAITING_MESSAGES = 4096;
const MAX_UNSENT_BYTES = 64 * 1024;

interface Channel {
    readonly socket: WebSocket;
    readonly inbox: Uint8Array[];
}

/** A session's transports. C knows each by the address of the buffer that it receives into. */
export class Sockets {
    readonly #channels = new Map<Pointer, Channel>();

    constructor(
        private readonly native: Native,
        ended: AbortSignal,
        private readonly onMessage: () => void,
    ) {
        native.provide({
            sg_js_socket_send: (at: Pointer, bytes: Pointer, size: number) => this.#send(at, bytes, size),
            sg_js_socket_receive: (at: Pointer, bytes: Pointer, size: Pointer) =>
                this.#receive(at, bytes, size),
            sg_js_socket_close: (at: Pointer) => this.close(at),
        });
        // After a crash, C closes nothing.
        ended.addEventListener('abort', () => this.#channels.forEach(({ socket }) => socket.close()));
    }

    open(url: string, room: string | undefined): Pointer {
        const Socket = globalThis.WebSocket ?? loadWs().WebSocket;
        const at = this.native.memory.allocate(MAX_MESSAGE_SIZE + 1);
        try {
            const socket = new Socket(this.#withRoom(url, room, at), 'sage');
            const inbox: Uint8Array[] = [];
            socket.binaryType = 'arraybuffer';
            // Its closing tells the session. `ws` would throw with no listener.
            socket.onerror = () => undefined;
            socket.onmessage = ({ data }: MessageEvent<unknown>) => {
                // One byte too many is enough for the session to refuse it.
                if (data instanceof ArrayBuffer && inbox.length < MAX_WAITING_MESSAGES)
                    inbox.push(new Uint8Array(data.slice(0, MAX_MESSAGE_SIZE + 1)));
                this.onMessage();
            };
            this.#channels.set(at, { socket, inbox });
            return at;
        } catch (cause) {
            this.native.c.free(at);
            throw new SageError('invalid', `cannot connect to ${url}: ${messageOf(cause)}`, { cause });
        }
    }

    close(at: Pointer): void {
        this.#channels.get(at)?.socket.close();
        if (this.#channels.delete(at)) this.native.c.free(at);
    }

    /** Ends the path with the room, which a proxy routes by. C spells it in a channel's buffer. */
    #withRoom(url: string, room: string | undefined, buffer: Pointer): URL {
        const { native } = this;
        const target = new URL(url, typeof location === 'undefined' ? undefined : location.href);
        native.scope(() => native.c.sg_room_path(native.text(room), buffer));
        target.pathname = target.pathname.replace(/\/+$/, '') + native.memory.string(buffer);
        return target;
    }

    #send(at: Pointer, bytes: Pointer, size: number): void {
        const socket = this.#channels.get(at)?.socket;
        if (socket && socket.readyState === socket.OPEN && socket.bufferedAmount < MAX_UNSENT_BYTES)
            socket.send(this.native.memory.copy(bytes, size));
    }

    #receive(at: Pointer, bytes: Pointer, size: Pointer): number {
        const { socket, inbox } = this.#channels.get(at) as Channel;
        const message = inbox.shift();
        if (!message) return socket.readyState === socket.CLOSED ? RECEIVED.end : RECEIVED.nothing;
        const { memory } = this.native;
        memory.bytes.set(message, at);
        memory.view.setUint32(bytes, at, true);
        memory.view.setUint32(size, message.length, true);
        return RECEIVED.message;
    }
}
