// Two headless engines that claim one seat in turn. The test reads what happened from the page's text.
import game from '@games/arena';
import { createGameEngine, type GameEngine, type SageError } from '@sage-c/runtime';

const server = new URLSearchParams(location.search).get('server') ?? '';
const notes: unknown[] = [];

async function until(condition: () => boolean): Promise<void> {
    while (!condition()) await new Promise((resolve) => setTimeout(resolve, 10));
}

async function join(name: string): Promise<GameEngine> {
    const engine = await createGameEngine(null, game, { logLevel: 'none' });
    engine.multiplayer.connect(server, { name, identity: 77n, timeoutSeconds: 60 });
    engine.start();
    return engine;
}

async function run(): Promise<void> {
    const first = await join('First');
    const { multiplayer } = first;
    const stop = multiplayer.onConfirmed('session:joined', ({ payload }) => {
        notes.push(['joined', payload.name, payload.returning]);
        try {
            multiplayer.disconnect();
        } catch (error) {
            notes.push((error as SageError).code);
        }
    });
    await until(() => notes.length > 0);

    // As in a hidden tab, the screen stops asking for frames.
    const requestAnimationFrame = window.requestAnimationFrame.bind(window);
    const withheld: FrameRequestCallback[] = [];
    window.requestAnimationFrame = (callback) => withheld.push(callback);
    const goal = first.simulation.tick + 60;
    await until(() => withheld.length > 0 && first.simulation.tick > goal);
    window.requestAnimationFrame = requestAnimationFrame;
    withheld.forEach((callback) => requestAnimationFrame(callback));

    const second = await join('Second');
    await until(
        () => multiplayer.connection?.state === 'closed' && second.multiplayer.connection?.players === 1,
    );
    notes.push(multiplayer.connection?.reason);
    multiplayer.reconnect();
    await until(() => notes.length > 3);
    notes.push(multiplayer.connection?.player);
    multiplayer.disconnect();
    stop();
    notes.push(multiplayer.connection);
    first.dispose();
    second.dispose();
}

void run()
    .catch((error) => notes.push(String(error)))
    .then(
        () =>
            (document.body.appendChild(document.createElement('output')).textContent = JSON.stringify(notes)),
    );
