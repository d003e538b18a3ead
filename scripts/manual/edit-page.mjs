// usage: node edit-page.mjs ADDRESS PNG
// In the tutorial's folder, under `make dev-web`: plays in Chromium while it edits the game, then undoes the edits.
import { readFileSync, writeFileSync } from 'node:fs';
import { edit, launchChromium } from './playing.mjs';

const [address = '', picture = ''] = process.argv.slice(2);
const LEVEL = 'assets/level.yaml';
const PLAYER = 'src/player.c';
const originals = new Map([LEVEL, PLAYER].map((path) => [path, readFileSync(path, 'utf8')]));

// For the page. Vue's development build leads from an element to what its component exposes.
const READ_WORLD = `(() => {
    const engine = document.querySelector('.sage-canvas')?.__vueParentComponent.exposed.engine.value;
    const player = engine && !engine.disposed && engine.simulation.getEntity('player');
    if (!player) return null;
    const { x, z } = player.get('node').position;
    const coins = engine.simulation.query({ className: 'Coin' }).map((coin) => coin.get('node').position.x);
    return { x, z, coins, jump: player.get('runner').jump_speed };
})()`;

const browser = await launchChromium();
try {
    const page = await browser.newPage({ viewport: { width: 640, height: 360 } });
    page.setDefaultTimeout(300_000);
    page.on('console', (message) => message.type() === 'error' && console.log(message.text()));
    page.on('pageerror', (error) => console.log(error));
    /** @param {string} condition on `world` */
    const until = (condition) => page.waitForFunction(`((world) => world && ${condition})(${READ_WORLD})`);
    /** @param {string | RegExp} text */
    const shown = (text) => page.getByRole('alert').filter({ hasText: text }).first().waitFor();

    await page.goto(address);
    await page.getByText('Lives 3').waitFor();
    await page.keyboard.down('KeyW');
    await page.getByText('Coins 1 / 8').waitFor();
    await page.keyboard.up('KeyW');
    await page.waitForTimeout(1000);
    const { z } = /** @type {{ z: number }} */ (await page.evaluate(READ_WORLD));
    const stayed = `Math.abs(world.z - ${z}) < 0.01`;

    edit(LEVEL, 'position: [4, 4, -22]', 'position: [2.5, 2, -2]');
    await until(`${stayed} && world.coins.includes(2.5)`);
    edit(PLAYER, /jump_speed = [\d.F]+/, 'jump_speed = 15');
    await until(`${stayed} && world.coins.includes(2.5) && world.jump === 15`);

    edit(LEVEL, 'class: Guard', 'class: Gard');
    edit(PLAYER, 'state->speed;', 'state->sped;');
    await shown('Gard');
    await shown(/player\.c:.*sped/);
    await until(stayed);
    await page.screenshot({ path: picture });

    edit(LEVEL, 'class: Gard', 'class: Guard');
    edit(PLAYER, 'state->sped;', 'state->speed;\n    if (sage_sim_tick(self.sim)) __builtin_trap();');
    await shown('the code from before the last edit');
    await until(`${stayed} && world.jump === 15`);
    console.log(`edited "${await page.title()}" at ${address}`);
} finally {
    await browser.close();
    for (const [path, text] of originals) writeFileSync(path, text);
}
