import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { connect } from 'node:net';
import { expect, onTestFinished, test, vi } from 'vitest';
import { WebSocket, WebSocketServer } from 'ws';
import { dial, enter, expectAgreement, get, join, makeClient, relay, start, until } from './support.js';

test('only pages from loopback, or from a site that is named, may connect', async () => {
    const { url, server } = await start({ origins: ['https://*.example.com'] });
    await dial(url, { origin: 'http://localhost:5173' });
    await dial(url, { origin: 'https://play.example.com' });
    await expect(dial(url, { origin: 'https://example.net' })).rejects.toThrow('403');
    expect(await get(server.statusPort, '/metrics')).toContain('sage_drops_total{reason="denied"} 1\n');
    expect(await get(server.port, '/metrics')).toBe("400 this port takes a game's WebSocket\n");
});

test('a client that sends too much, nonsense or nothing is dropped', async () => {
    const { url, server } = await start({ timeoutSeconds: 0.5 });
    const toldAfter = async (message?: Uint8Array) => {
        const { socket, told } = await dial(url);
        if (message) socket.send(message);
        return told;
    };
    expect(await toldAfter(new Uint8Array(1 << 20))).toMatch(/^1009/);
    expect(await toldAfter(new Uint8Array(2000))).toMatch(/^1000 ./s);
    expect(await toldAfter()).toContain('no greeting came');
    expect(await get(server.statusPort, '/metrics')).toContain('sage_drops_total{reason="malformed"} 1\n');
    await once(connect(server.port, '127.0.0.1').resume(), 'close');
});

test("limits count a trusted proxy's clients apart, and free up again", async () => {
    const { url, server } = await start({
        maxConnections: 2,
        maxPerAddress: 1,
        trustedProxies: ['127.0.0.1'],
    });
    const from = (address: string) => dial(url, { headers: { 'x-forwarded-for': address } });
    const first = await from('192.0.2.1');
    expect(await (await from('192.0.2.1')).told).toContain('too many connections come from this address');
    await from('192.0.2.2');
    expect(await (await from('192.0.2.3')).told).toContain('the server is full');
    first.socket.close();
    const counted = (count: number) =>
        expect
            .poll(() => get(server.statusPort, '/metrics'), { timeout: 30_000 })
            .toContain(`"websocket"} ${count}\n`);
    await counted(1);
    await from('192.0.2.3');
    await counted(2);
});

test('an address has only so many sockets, and rooms that its held seats keep open', async () => {
    const { url, server } = await start({ maxPerAddress: 1 });
    const link = await relay(server.port);
    const gone = await join(link.url, { room: 'first', reconnectSeconds: 0 });
    await until(() => server.rooms[0]!.players.length);
    link.cut();
    gone.dispose();
    await expect
        .poll(() => get(server.statusPort, '/metrics'), { timeout: 30_000 })
        .toContain('"websocket"} 0\n');
    expect((await enter(await makeClient(), url, { room: 'second' })).message).toContain(
        'no place for another room',
    );

    const sockets = Array.from({ length: 30 }, () =>
        connect(server.port, '127.0.0.1')
            .on('error', () => undefined)
            .resume(),
    );
    onTestFinished(() => sockets.forEach((socket) => socket.destroy()));
    await until(() => sockets.filter((socket) => socket.destroyed).length >= 30 - 17);
    expect(sockets.filter((socket) => !socket.destroyed).length).toBeGreaterThanOrEqual(16);
});

test('what waits for a client that does not read is bounded', async () => {
    const { url } = await start();
    const { socket } = await dial(url);
    let pongs = 0;
    socket.on('pong', () => pongs++).pause();
    const pings = 200_000;
    for (let i = 1; i < pings; i++) socket.ping(new Uint8Array(125));
    await new Promise((resolve) => socket.ping('', true, resolve));
    socket.resume();
    socket.close();
    await once(socket, 'close');
    expect(pongs).toBeGreaterThan(0);
    expect(pongs).toBeLessThan(pings * 0.9);
});

test('draining opens no room, lets the others finish, and then closes', async () => {
    const { url, server } = await start();
    const first = await join(url, { room: 'on' });
    expect(await get(server.statusPort, '/readyz')).toBe('200 ok\n');
    const drained = server.drain();
    expect(await get(server.statusPort, '/readyz')).toBe('503 draining\n');
    expect(await get(server.statusPort, '/healthz')).toBe('200 ok\n');
    expect((await enter(await makeClient(), url, { room: 'new' })).reason).toBe('shutdown');
    const second = await join(url, { room: 'on' });
    expect(server.rooms[0]!.draining).toBe(true);
    first.multiplayer.disconnect();
    second.multiplayer.disconnect();
    await drained;
    await expect(dial(url)).rejects.toThrow('ECONNREFUSED');
});

test('a draining server sends its proxy elsewhere for a new room, and stops at its deadline', async () => {
    const { url, server } = await start({ trustedProxies: ['127.0.0.1'] });
    const engine = await join(url, { room: 'on' });
    void server.drain();
    await expect(dial(url)).rejects.toThrow('503');
    await server.drain(0.05);
    await until(() => engine.multiplayer.connection!.reason === 'shutdown');
});

test('SIGTERM drains, and a second signal closes and exits', async () => {
    const exit = vi.spyOn(process, 'exit').mockImplementation(() => undefined as never);
    onTestFinished(() => exit.mockRestore());
    const { url, server } = await start();
    const others = process.listeners('SIGTERM');
    server.handleSignals();
    const [hear] = process.listeners('SIGTERM').filter((each) => !others.includes(each));
    await join(url);
    hear!('SIGTERM');
    await until(() => server.rooms[0]!.draining);
    expect(exit).not.toHaveBeenCalled();
    hear!('SIGTERM');
    await until(() => exit.mock.calls.length);
    expect([server.rooms, process.listeners('SIGTERM')]).toEqual([[], others]);
});

test('with a certificate it takes only wss', async () => {
    const subject = '-subj /CN=127.0.0.1 -addext subjectAltName=IP:127.0.0.1';
    const request = `req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout - -days 1 ${subject}`;
    const certificate = execFileSync('openssl', request.split(' '), { stdio: 'pipe' });
    const { url } = await start({ certificate });
    const { socket, told } = await dial(url.replace('ws:', 'wss:'), { ca: certificate });
    socket.send('nonsense');
    expect(await told).toMatch(/^1000 ./s);
    await expect(dial(url)).rejects.toThrow();
});

test("it shares the program's HTTP server with other WebSockets, and leaves it running", async () => {
    const httpServer = createServer((_, response) => response.end('page'));
    const others = new WebSocketServer({ noServer: true });
    httpServer.on('upgrade', (request, socket, head) => {
        if (request.url === '/other') others.handleUpgrade(request, socket, head, (made) => made.close(4000));
    });
    onTestFinished(() => void httpServer.close());
    const { server, hashes } = await start({ httpServer });
    await once(httpServer.listen(0, '127.0.0.1'), 'listening');
    const url = `ws://127.0.0.1:${server.port}`;
    await expectAgreement(await join(`${url}/match`), hashes);
    expect((await once(new WebSocket(`${url}/other`), 'close'))[0]).toBe(4000);
    expect(server.statusPort).toBe(null);
    await server.close();
    expect(await get(server.port, '/')).toBe('200 page');
});
