import probe from '@games/probe';
import served from '@games/probe-server';
import { createGameEngine, GameEntity, type GameOptions } from '@sage-c/runtime';
import { serveMatches } from '@sage-c/runtime/server';
import { expect, onTestFinished, test, vi } from 'vitest';

class Counter extends GameEntity {
    count = 0;
    override update() {
        this.count++;
    }
}

test.each<GameOptions>([{}, { classes: { Counter } }])(
    'a compiled game is served, with %o',
    async (options) => {
        const hashes = new Map<number, string>();
        const server = await serveMatches(served, {
            ...options,
            port: 0,
            timeoutSeconds: 60,
            open: ({ simulation }) => void (options.classes && simulation.spawn('Counter' as 'Sample')),
            tick: ({ simulation }) => void hashes.set(simulation.tick, simulation.hash),
        });
        onTestFinished(() => server.close());
        const engine = await createGameEngine(null, probe, options);
        onTestFinished(() => engine.dispose());
        engine.start();
        engine.multiplayer.connect(`ws://127.0.0.1:${server.port}`, { timeoutSeconds: 60 });
        const confirmed: [number, string][] = [];
        engine.multiplayer.onConfirmedTick((...heard) => confirmed.push(heard));
        await vi.waitUntil(() => confirmed.length > 10, 60_000);
        expect(confirmed).toEqual(confirmed.map(([tick]) => [tick, hashes.get(tick)]));
        expect(engine.simulation.query().length).toBe(server.rooms[0]!.simulation.query().length);
        if (options.classes) expect(engine.simulation.query().at(-1)).toBeInstanceOf(Counter);
    },
);

test("a page's build of it is refused, naming the right one", async () => {
    await expect(serveMatches(probe, { port: 0 })).rejects.toThrow('build the target probe-node');
    await expect(serveMatches(served, { port: 0, admitt() {} } as object)).rejects.toThrow('"admitt"');
});
