// The network between a client and a server, on loopback. A test can cut it, read it, and move the server.
import { createSocket, type Socket as Datagrams } from 'node:dgram';
import { once } from 'node:events';
import { connect, createServer, type AddressInfo, type Socket } from 'node:net';
import { onTestFinished } from 'vitest';

const HOST = '127.0.0.1';

export interface Relay {
    /** What the client dials, and where that leads. */
    port: number;
    target: number;
    cut(on: boolean): void;
    /** All that has passed, either way. */
    carried: Buffer[];
}

/** Cut, it drops every datagram, so that the client times out. */
export async function udpRelay(): Promise<Relay> {
    const front = createSocket('udp4').bind(0, HOST);
    await once(front, 'listening');
    let isCut = false;
    const relay: Relay = { port: front.address().port, target: 0, cut: (on) => (isCut = on), carried: [] };
    const pass = (bytes: Buffer, from: Datagrams, to: number): void => {
        if (isCut) return;
        relay.carried.push(bytes);
        from.send(bytes, to, HOST);
    };
    const backs = new Map<number, Datagrams>();
    front.on('message', (bytes, { port }) => {
        if (!backs.has(port))
            backs.set(port, createSocket('udp4', (answer) => pass(answer, front, port)).bind(0, HOST));
        pass(bytes, backs.get(port)!, relay.target);
    });
    onTestFinished(() => {
        isCut = true;
        for (const socket of [front, ...backs.values()]) socket.close();
    });
    return relay;
}

/** Cut, it ends every connection and takes no new one. */
export async function tcpRelay(): Promise<Relay> {
    const sockets: Socket[] = [];
    let isCut = false;
    const cut = (on: boolean): void => {
        isCut = on;
        if (on) for (const socket of sockets.splice(0)) socket.destroy();
    };
    const relay: Relay = { port: 0, target: 0, cut, carried: [] };
    const pass = (from: Socket, to: Socket): void => {
        sockets.push(from);
        from.on('data', (bytes: Buffer) => relay.carried.push(bytes)).on('error', () => to.destroy());
        from.setNoDelay().pipe(to);
    };
    const server = createServer((client) => {
        if (isCut) return void client.destroy();
        const back = connect(relay.target, HOST);
        pass(client, back);
        pass(back, client);
    }).listen(0, HOST);
    await once(server, 'listening');
    relay.port = (server.address() as AddressInfo).port;
    onTestFinished(() => {
        cut(true);
        server.close();
    });
    return relay;
}
