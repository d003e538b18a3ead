import { quat } from '@sage-c/runtime';
import { expect, test } from 'vitest';
import { Coin } from '../src/coin';
import { hold, play, startGame } from './playing';

test('collecting every coin wins, and Enter starts again', async () => {
    const engine = await startGame();
    const player = engine.simulation.getEntity('player0', 'Player')!;
    const race = engine.simulation.getEntity('race', 'Race')!;

    // Running ahead collects the first coin.
    hold(engine, 'KeyW', 40);
    expect([player.score.coins, race.phase]).toEqual([1, 'running']);

    for (const coin of engine.simulation.getEntitiesByClass(Coin)) {
        player.node.teleport(coin.node.getPosition(), quat.identity());
        play(engine, 3);
    }
    expect([player.score.coins, race.phase]).toEqual([race.total, 'over']);
    expect(race.winner).toBe(player);

    hold(engine, 'Enter', 5);
    expect([player.score.coins, race.phase]).toEqual([0, 'running']);
});
