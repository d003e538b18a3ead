import { serveMatches, type Room } from '@sage-c/runtime/server';
import { setTimeout } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { classes, Racer, Referee } from './game.js';
import { enter, expectAgreement, get, join, makeClient, shared, start, until, type Race } from './support.js';

test("each room runs the classes by itself, and its players have the server's hash", async () => {
    const won: string[] = [];
    const { server, url, hashes, errors } = await start({
        checkDeterminism: true,
        open({ name, simulation }) {
            simulation.bus.on('race:won', ({ payload }) => won.push(`${name} ${payload.player}`));
        },
    });
    const ada = await join(url, { room: 'a', name: 'Ada' });
    const bo = await join(url, { room: 'a', name: 'Bo' });
    const cy = await join(url, { room: 'é/b', name: 'Cy' });
    bo.bus.emit('action:sprint', true);
    await until(() => won.length);
    await until(() => server.rooms[1]!.players.length);

    expect(won).toEqual(['a 1']);
    const names = ({ simulation }: Room<Race>) =>
        simulation.getEntitiesByClass(Racer).map((each) => each.nickname);
    expect(server.rooms.map((room) => [room.name, room.players, names(room)])).toEqual([
        ['a', [0, 1], ['Ada', 'Bo']],
        ['é/b', [0], ['Cy']],
    ]);
    await expectAgreement(ada, hashes, 'a');
    await expectAgreement(bo, hashes, 'a');
    await expectAgreement(cy, hashes, 'é/b');
    expect(() => server.rooms[0]!.simulation.spawn(Referee)).toThrow(/session/);
    expect(errors).toEqual([]);
});

test('a game with no level starts each room empty', async () => {
    const { server, url, hashes } = await start({
        firstLevel: undefined,
        open: ({ simulation }) => void simulation.spawn(Referee),
    });
    const engine = await join(url, {}, { firstLevel: undefined });
    await until(() => engine.simulation.getEntity('racer0'));
    expect(server.rooms[0]!.simulation.query().map((each) => each.className)).toEqual(['Referee', 'Racer']);
    await expectAgreement(engine, hashes);
});

test('admit and open refuse with a sentence, and keep what they throw from the player', async () => {
    const { server, url, errors } = await start({
        maxPlayers: 1,
        admit(hello) {
            if (hello.token === 'bug') throw new Error('the password is swordfish');
            if (hello.token === 'late') return Promise.resolve(true) as never;
            if (hello.token === 'odd') return null as never;
            hello.name = `${hello.name} the checked`;
            return hello.token === 'good' || 'please log in';
        },
        open: ({ name }) => name !== 'locked',
    });
    const engine = await makeClient();
    const attempt = async (token: string, room = '') => {
        const { reason, message } = await enter(engine, url, { token, room });
        engine.multiplayer.disconnect();
        return `${reason}: ${message}`;
    };
    expect(await attempt('bad')).toMatch(/^denied: .*please log in$/);
    for (const token of ['bug', 'late', 'odd'])
        expect(await attempt(token)).toMatch(/^denied: .*the server refused$/);
    expect(await attempt('good', 'locked')).toMatch(/^no_room/);
    expect(server.rooms).toEqual([]);
    expect(errors.map(String).join()).toMatch(/swordfish.*admit returned a promise.*not null/);
    expect(errors[0]!.stack).toContain('rooms.test.ts');

    await join(url, { token: 'good', name: 'Ada' });
    const racer = await until(() => server.rooms[0]!.simulation.getEntity('racer0', Racer));
    expect(racer.nickname).toBe('Ada the checked');
    expect(await attempt('good')).toMatch(/^full/);
});

test('what a behavior, listener or hook throws is reported with its stack, and the match goes on', async () => {
    const { server, url, errors, hashes } = await start({
        open({ simulation: { bus } }) {
            bus.on('session:joined', () => JSON.parse('listener') as void);
            bus.on('session:joined', () => Promise.reject(new Error('async listener')) as never);
        },
        tick({ simulation }) {
            if (simulation.tick === 2) throw new Error('tick');
        },
        close: () => Promise.reject(new Error('close')),
    });
    const engine = await join(url);
    await until(() => engine.simulation.getEntity('racer0'));
    engine.bus.emit('action:trip', true);
    const tripped = await until(() => errors.find(({ message }) => message.includes('lace')));
    expect(tripped.stack).toMatch(/update .*game\.ts/);
    await expectAgreement(engine, hashes);
    expect(await get(server.statusPort, '/metrics')).toContain('\nsage_failed_ticks_total 1\n');
    await server.close();
    expect(errors.map(({ message }) => message.replace(/.*"listener".*/, 'listener')).sort()).toEqual([
        'async listener',
        'close',
        'listener',
        'tick',
        'tripped over a lace',
    ]);
});

test('tick closes a room, whose objects then refuse, and closing the server waits for the close hook', async () => {
    const stored: number[] = [];
    const { server, url } = await start({
        tick: ({ simulation }) => simulation.getEntity('referee', Referee)!.winner < 0,
        async close({ simulation }) {
            const { winner } = simulation.getEntity('referee', Referee)!;
            await setTimeout(50);
            stored.push(winner);
        },
    });
    const kicked = await join(url);
    const engine = await join(url);
    const room = server.rooms[0]!;
    room.kick(0, 'false start');
    await until(() => kicked.multiplayer.connection!.reason === 'kicked');
    expect(kicked.multiplayer.connection!.message).toContain('false start');
    expect(() => room.kick(7)).toThrow(/7/);

    engine.bus.emit('action:sprint', true);
    await until(() => engine.multiplayer.connection!.state === 'closed');
    expect([server.rooms, room.players]).toEqual([[], []]);
    expect(() => room.simulation.hash).toThrow('the room is closed');
    expect(() => room.simulation.bus.on('race:won', () => undefined)).toThrow('disposed');

    await join(url, { room: 'next' });
    await server.close();
    expect(stored).toEqual([1, -1]);
});

test('a mistake in the options or the first level is refused by name', async () => {
    const serve = (own: object) => serveMatches(classes, { ...shared, port: 0, ...own });
    await expect(serve({ admitt: () => false })).rejects.toThrow(/cannot have "admitt".*admit/);
    await expect(serve({ maxPlayers: 17 })).rejects.toThrow('maxPlayers must be a whole number from 1 to 16');
    await expect(serve({ port: '80' })).rejects.toThrow('port must be');
    await expect(serve({ address: '' })).rejects.toThrow('address is empty');
    await expect(serve({ origins: 'example.com' })).rejects.toThrow('array');
    await expect(serve({ trustedProxies: ['10.0.0.0/99'] })).rejects.toThrow('10.0.0.0/99');
    await expect(serve({ certificate: 'game.pem' })).rejects.toThrow('PEM text');
    await expect(serve({ firstLevel: 'missing.yaml' })).rejects.toThrow(/missing\.yaml.*no such file/);
    const { server } = await start();
    await expect(serve({ port: server.port, statusPort: null })).rejects.toThrow(/cannot listen.*EADDRINUSE/);
    await expect(serve({ statusPort: server.port })).rejects.toThrow(/cannot listen.*EADDRINUSE/);
});
