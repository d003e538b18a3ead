// The browser's client. It takes the orders that main.c does, and logs the lines that it prints.
import game from '@games/campaign';
import { createGameEngine } from '@sage-c/runtime';

declare global {
    interface Window {
        obey(line: string): void;
        report(lines: string[]): void;
    }
}

async function run(): Promise<void> {
    const engine = await createGameEngine(document.querySelector('canvas'), game, { quality: 'low' });
    const { bus, multiplayer } = engine;
    const lines: string[] = [];
    // In batches, since a message to the test for each tick would slow the page down.
    setInterval(() => lines.length && window.report(lines.splice(0)), 100);

    multiplayer.onConfirmedTick((tick, hash) => lines.push(`tick ${engine.levels.current} ${tick} ${hash}`));
    multiplayer.onConfirmed('camp:say', ({ player, payload }) =>
        lines.push(`heard ${player}: ${payload.text}`),
    );
    multiplayer.onConfirmed('camp:news', ({ payload }) => lines.push(`heard ${payload.text}`));
    multiplayer.onConfirmed('sage:connection:gap', ({ type }) => lines.push(type));
    for (const news of ['connection:*', 'sage:connection:lost', 'sage:command:refused'] as const)
        bus.on(news, ({ type }) => lines.push(type));

    window.obey = (line) => {
        const [verb, ...words] = line.split(' ');
        const text = words.join(' ');
        if (verb === 'say') bus.emit('camp:say', { text });
        if (verb === 'travel') bus.emit('camp:travel', { text });
        if (verb === 'buy') bus.emit('camp:buy');
        if (verb !== 'join') return;
        multiplayer.connect(new URLSearchParams(location.search).get('server')!, {
            room: 'ours',
            name: 'Bo',
        });
        engine.input.feed('KeyD', 1);
    };
    engine.start();
    requestAnimationFrame(() => requestAnimationFrame(() => lines.push('ready')));
}

void run();
