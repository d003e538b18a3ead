import { createGameEngine } from '@sage-c/runtime';
import { classes, options } from './game.js';

const query = new URLSearchParams(location.search);
const output = document.querySelector('output')!;
const engine = await createGameEngine(document.querySelector('canvas'), classes, {
    ...options,
    quality: 'low',
});
engine.start();
engine.multiplayer.connect(query.get('server')!, {
    room: 'finals',
    name: query.get('name')!,
    timeoutSeconds: 60,
});
engine.multiplayer.onConfirmed('race:won', ({ payload }) => (output.value = `player ${payload.player} won`));
engine.multiplayer.onConfirmedTick((tick, hash) => (output.dataset.confirmed = `${tick} ${hash}`));
engine.registerFrameCallback(() => {
    const { state, player, resyncs } = engine.multiplayer.connection!;
    output.dataset.state = `${state} as ${player} with ${resyncs} resyncs`;
});
