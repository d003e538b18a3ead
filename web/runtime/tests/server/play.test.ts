import { command, createGameEngine, GameEntity, type AnyEvent, type GameEngine } from '@sage-c/runtime';
import type { Room, ServerOptions } from '@sage-c/runtime/server';
import { expect, expectTypeOf, onTestFinished, test } from 'vitest';
import { Racer, Referee } from './game.js';
import { enter, expectAgreement, join, makeClient, relay, start, until, type Race } from './support.js';

function hearChat({ multiplayer }: GameEngine<Race>) {
    const lines: string[] = [];
    multiplayer.onConfirmed('chat:say', ({ player, payload }) => lines.push(`${player}: ${payload.text}`));
    return lines;
}

const coinsOf = (simulation: Race, player: number) => simulation.getEntity(`racer${player}`, Racer)?.coins;
const stateOf = (engine: GameEngine<Race>) => engine.multiplayer.connection!.state;

test('a game is written once: commands, seats and levels work with no match, and the listeners go online', async () => {
    const engine = await makeClient();
    const lines = hearChat(engine);
    engine.multiplayer.playAlone('Ada');
    await until(() => engine.levels.current && engine.simulation.getEntity('racer0'));
    engine.bus.emit('shop:buy', 'boots');
    engine.bus.emit('chat:say', { text: 'alone' });
    engine.bus.emit('race:next');
    await until(() => engine.levels.current === 'podium');
    expect(coinsOf(engine.simulation, 0)).toBe(7);
    expect(() => engine.bus.emit('chat:say', { text: 'a\u0007' })).toThrow('control character');

    const { url } = await start();
    await join(url);
    await enter(engine, url);
    const ofThisMatch = hearChat(engine);
    engine.bus.emit('chat:say', { text: 'online' });
    await until(() => lines.length === 2);
    engine.multiplayer.disconnect();
    engine.bus.emit('chat:say', { text: 'alone again' });
    await until(() => lines.length === 3);
    expect([lines, ofThisMatch]).toEqual([['0: alone', '1: online', '0: alone again'], ['1: online']]);
    engine.bus.on('shop:buy', (event) => {
        expectTypeOf(event.payload).toEqualTypeOf<'boots' | 'cape'>();
        expectTypeOf(event.player).toBeNumber();
    });
    engine.bus.on('race:won', (event) => expectTypeOf(event).not.toHaveProperty('player'));
});

test('the events option declares commands, whose text shares the room that a command has', async () => {
    const events = { 'bell:ring': command(), 'note:pin': command({ x: 0 }) };
    const engine = await createGameEngine(null, { Thing: GameEntity }, { events, manual: true });
    onTestFinished(() => engine.dispose());
    const heard: AnyEvent[] = [];
    engine.bus.listen('note:pin', (event) => heard.push(event));
    engine.bus.emit({ type: 'note:pin', payload: { x: 2 }, senderID: 'player-3' } as never);
    engine.bus.drain();
    expect(heard).toMatchObject([{ player: 3, payload: { x: 2 } }]);
    expect(['bell:ring', 'race:won'].map((type) => engine.schema.events.get(type)!.command)).toEqual([
        true,
        false,
    ]);

    const declare = (own: Record<string, unknown>) => createGameEngine(null, {}, { events: own });
    await expect(declare({ 'action:x': command(true) })).rejects.toThrow('both an action and a command');
    await expect(declare({ big: command(Array(65).fill(0)) })).rejects.toThrow(
        '520 bytes, and the limit is 512',
    );
});

test("the server's hook refuses or rewrites a player's command, and the server sends its own", async () => {
    const { server, url, hashes, errors } = await start({
        command(_, event) {
            if (event.type === 'shop:buy') return event.payload === 'boots' || `no capes for ${event.player}`;
            if (event.type !== 'chat:say') throw new Error('a bug');
            return { payload: { text: event.payload.text.replace('darn', '****') } };
        },
    });
    const [ada, bo] = [await join(url), await join(url)];
    const [byAda, byBo] = [hearChat(ada), hearChat(bo)];
    const refusals: string[] = [];
    bo.bus.on('sage:command:refused', ({ payload }) => refusals.push(`${payload.type}: ${payload.message}`));
    bo.bus.emit('shop:buy', 'cape');
    bo.bus.emit('shop:buy', 'boots');
    bo.bus.emit('race:next');
    bo.bus.emit('chat:say', { text: 'darn it, né' });
    await until(() => byAda.length);
    const { simulation, level } = server.rooms[0]!;
    simulation.bus.emit('chat:say', { text: 'behave' });
    await until(() => byAda.length + byBo.length === 4);

    for (const lines of [byAda, byBo]) expect(lines).toEqual(['1: **** it, né', '-1: behave']);
    expect(refusals).toEqual(['shop:buy: no capes for 1', 'race:next: the server refused']);
    expect([coinsOf(simulation, 0), coinsOf(simulation, 1), level]).toEqual([10, 7, 'track.yaml']);
    expect(errors.map(String)).toEqual(['Error: a bug']);
    await expectAgreement(bo, hashes);
});

test('a player asks for a level and options, which only a plan lets through', async () => {
    const engine = await makeClient();
    const attempt = async (url: string, asked: object) => {
        const { message } = await enter(engine, url, asked);
        engine.multiplayer.disconnect();
        return message;
    };
    expect(await attempt((await start()).url, { level: 'podium' })).toContain('lets no player choose');

    const plans: Record<string, object | boolean> = {
        hard: { level: 'podium' },
        any: true,
        blank: { save: '' },
        junk: { save: '{' },
        typo: { levle: '' },
    };
    const { server, url, errors } = await start({
        plan: ({ options }) => plans[options] ?? 'no such mode',
    });
    expect(await attempt(url, { options: 'odd' })).toContain('no such mode');
    expect(await attempt(url, { options: 'any', level: '../secret.yaml' })).toContain('names no');
    expect(await attempt(url, { options: 'junk' })).toContain('cannot load the save');
    for (const options of ['blank', 'typo'])
        expect(await attempt(url, { options })).toContain('the server refused');
    expect(errors.join()).toMatch(/save is empty.*"levle"/);
    await enter(engine, url, { options: 'hard' });
    expect([engine.levels.current, server.rooms[0]]).toMatchObject([
        'podium',
        { level: 'podium', options: 'hard' },
    ]);
    expect(() => server.rooms[0]!.changeLevel('cave')).toThrow('names no "cave"');
});

test('two players buy, change level twice, lose a connection, and resume from a save on a restarted server', async () => {
    let stored: string | undefined;
    const heardByRoom: string[] = [];
    const campaign: ServerOptions<Race> = {
        plan: () => ({ save: stored, keepSeats: true }),
        open: ({ simulation }) =>
            void simulation.bus.on('chat:say', ({ payload }) => heardByRoom.push(payload.text)),
        close: (room) => (stored = room.save({ title: 'evening' })),
    };
    const first = await start(campaign);
    const link = await relay(first.server.port);
    const [ada, bo] = [await join(first.url, { name: 'Ada' }), await join(link.url, { name: 'Bo' })];
    const lines = hearChat(bo);
    let gaps = 0;
    bo.multiplayer.onConfirmed('sage:connection:gap', () => gaps++);
    const settled = async (room: Room<Race>, level: string, hashes: Map<string, string>) => {
        const there = (engine: GameEngine<Race>) =>
            engine.levels.current === level && stateOf(engine) === 'playing';
        await until(() => room.level === level && there(ada) && there(bo));
        await Promise.all([expectAgreement(ada, hashes), expectAgreement(bo, hashes)]);
    };

    const room = first.server.rooms[0]!;
    bo.bus.emit('shop:buy', 'boots');
    bo.bus.emit('race:next');
    await settled(room, 'podium', first.hashes);
    expect(room.simulation.getEntity('referee', Referee)!.winner).toBe(9);
    room.changeLevel('track.yaml');
    await settled(room, 'track.yaml', first.hashes);

    link.down = true;
    link.cut();
    await until(() => stateOf(bo) === 'reconnecting');
    expect(bo.multiplayer.connection).toMatchObject({ reason: 'closed', message: 'the connection was lost' });
    ada.bus.emit('chat:say', { text: 'where are you?' });
    bo.bus.emit('chat:say', { text: 'back' });
    await until(() => heardByRoom.length);
    link.down = false;
    await until(() => lines.length === 2);
    expect([lines, heardByRoom, gaps]).toEqual([
        ['0: where are you?', '1: back'],
        ['where are you?', 'back'],
        0,
    ]);

    await first.server.close();
    const second = await start({ ...campaign, port: first.server.port, statusPort: null });
    const resumed = await until(() => second.server.rooms[0]);
    await settled(resumed, 'track.yaml', second.hashes);
    expect([ada, bo].map(({ multiplayer }) => multiplayer.connection!.player)).toEqual([0, 1]);
    expect(
        resumed.simulation.getEntitiesByClass(Racer).map(({ nickname, coins }) => [nickname, coins]),
    ).toEqual([
        ['Ada', 10],
        ['Bo', 7],
    ]);
    expect([gaps, first.errors, second.errors]).toEqual([1, [], []]);
});

test('an engine that is disposed of gives up its seat', async () => {
    const { server, url } = await start();
    const engine = await join(url);
    await until(() => server.rooms[0]!.players.length);
    engine.dispose();
    await expect.poll(() => server.rooms, { timeout: 30_000 }).toEqual([]);
});
