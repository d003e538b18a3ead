// usage: node typescript-pages.mjs PICTURES [--quick]
// Plays the TypeScript tutorial's game in Chromium for tutorial_typescript.py, which sends one request a line.
import assert from 'node:assert/strict';
import { createInterface } from 'node:readline';
import { edit, launchChromium } from './playing.mjs';

/** @typedef {import('playwright-core').Page} Page */

const [pictures = '', quick] = process.argv.slice(2);
const viewport = quick ? { width: 320, height: 200 } : { width: 800, height: 450 };

// For the page. Vue leads from the app's element to what <SageCanvas> exposes.
const ENGINE = `document.querySelector('#app')?._vnode?.component.subTree.component.exposed.engine.value`;
const READ_WORLD = `(() => {
    const engine = ${ENGINE};
    const player = engine && !engine.disposed && engine.simulation.getEntity('player0')?.get();
    return player && { ...player, tick: engine.simulation.tick, guards: engine.simulation.query().filter((each) => each.is('Guard')).length };
})()`;
/** What each of the tutorial's edits brings about, by a part of its text. */
const OUTCOMES = Object.entries({
    jumpSpeed: 'world.runner.jumpSpeed === 11',
    'class: Guard': 'world.guards === 1 && world.runner.hits === 0',
    '<p>Hits': 'document.body.innerText.includes("Hits 0")',
});

const browser = await launchChromium();
/** @type {Page[]} */
let pages = [];
/** @type {string[]} */
const problems = [];
/** True of the world as it was played. */
let kept = '';

/** @param {string} address */
async function openPage(address) {
    const page = await browser.newPage({ viewport });
    pages.push(page);
    page.setDefaultTimeout(90_000);
    page.on('pageerror', (error) => problems.push(String(error.stack)));
    page.on('console', (message) => message.type() === 'error' && problems.push(message.text()));
    // Drawing in software takes all the time that it is given.
    await page.addInitScript(`{
        const request = requestAnimationFrame;
        window.requestAnimationFrame = (callback) => setTimeout(request, 70, callback);
        window.cancelAnimationFrame = clearTimeout;
    }`);
    await page.goto(address);
    return page;
}

async function closePages() {
    await Promise.all(pages.map((page) => page.close()));
    pages = [];
}

const first = () => /** @type {Page} */ (pages[0]);
/** @param {string} condition on `world` */
const until = (condition) =>
    first().waitForFunction(`((world) => world && ${condition})(${READ_WORLD})`, null, { polling: 25 });
/** @param {string} name */
const photograph = (name, page = first()) =>
    quick || page.screenshot({ path: `${pictures}/typescript-${name}.png` });

/**
 * Makes an edit that must be shown while the game plays on, and then takes it back.
 * @param {string} path
 * @param {string} good
 * @param {string} bad
 * @param {RegExp} message
 */
async function mistake(path, good, bad, message) {
    const alert = first().getByRole('alert').filter({ hasText: message }).first();
    edit(path, good, bad);
    await alert.waitFor();
    await until(`${kept} && world.tick > (window.since ??= world.tick) + 5 && delete window.since`);
    await photograph('mistake');
    await first().evaluate(`void (window.old = ${ENGINE})`);
    edit(path, bad, good);
    await alert.waitFor({ state: 'hidden' });
    // Or the next mistake could be saved in time to go in with this edit.
    await until(path.endsWith('.ts') ? `${kept} && ${ENGINE} !== window.old` : kept);
}

/** @type {Record<string, (...values: string[]) => Promise<string>>} */
const requests = {
    async open(address = '', folder = '') {
        process.chdir(folder);
        const page = await openPage(address);
        await page.getByText('Coins 0 / 7').waitFor();
        await photograph('start');
        // By steps and not by the clock, however slow the page is.
        await page.evaluate(`{
            const engine = ${ENGINE};
            const player = engine.simulation.getEntity('player0');
            engine.registerStepCallback(() => player.score.coins && dispatchEvent(new KeyboardEvent('keyup', { code: 'KeyW' })));
        }`);
        await page.keyboard.down('KeyW');
        await page.getByText('Coins 1 / 7').waitFor();
        await page.keyboard.up('KeyW');
        await until('world.character.velocity.z === 0');
        const z = Number(await page.evaluate(`${READ_WORLD}.node.position.z`));
        kept = `world.score.coins === 1 && Math.abs(world.node.position.z - ${z}) < 0.01`;
        return `played "${await page.title()}"`;
    },

    async edited(text = '') {
        const begun = performance.now();
        const outcome = OUTCOMES.find(([part]) => text.includes(part));
        assert(outcome, 'this edit needs a line in OUTCOMES');
        await until(`${kept} && ${outcome[1]}`);
        return `the edit took over in ${Math.round(performance.now() - begun)} ms, and kept the world`;
    },

    async mistakes() {
        await photograph('guard');
        await mistake('src/player.ts', 'hits = 0;', 'hits = = 0;', /player\.ts:\d+/);
        await mistake(
            'src/player.ts',
            'hits = 0;',
            'hits = new Map();',
            /cannot take over.*Runner\.hits is a Map/,
        );
        await mistake('public/level.yaml', 'class: Guard', 'class: Gard', /level\.yaml.*Gard/);
        if (!quick) {
            await mistake(
                'src/guard.ts',
                "hurt': undefined",
                "hurt': any",
                /guard\.ts:\d+: event 'guard:hurt'/,
            );
            await mistake('src/guard.ts', 'this.phase +=', 'JSON.parse("{"), this.phase +=', /Guard.*JSON/);
        }
        await first().keyboard.down('KeyW');
        await first()
            .getByText(/Hits [1-9]/)
            .waitFor();
        await closePages();
        problems.length = 0;
        return 'mistakes were shown, and the game played on';
    },

    async race(address = '') {
        const host = await openPage(address);
        await host.getByRole('link', { name: 'Race a friend' }).dispatchEvent('click');
        await host.getByText('Waiting for a rival').waitFor();
        await photograph('waiting');
        const guest = await openPage(await host.getByRole('link', { name: /room=/ }).innerText());
        for (const page of pages) {
            await page.getByText('You 0 : 0 Rival').waitFor();
            await page.waitForFunction(`${ENGINE}?.multiplayer.connection?.state === 'playing'`);
            await page.evaluate(
                `window.hashes = {}; void ${ENGINE}.multiplayer.onConfirmedTick((tick, hash) => (hashes[tick] = hash))`,
            );
        }
        await until('world.character.grounded');
        await photograph('countdown');
        await host.keyboard.down('KeyA');
        await guest.keyboard.down('KeyW');
        await guest.getByText('You win!').waitFor();
        await host.getByText('Your rival wins').waitFor();
        await guest.getByText('You 2 : 0 Rival').waitFor();
        await host.getByText('You 0 : 2 Rival').waitFor();
        await photograph('won', guest);
        return 'two pages finished a match';
    },

    async compare(tick = '', hash = '') {
        for (const page of pages) {
            await page.waitForFunction(`hashes[${tick}]`);
            assert.equal(await page.evaluate(`hashes[${tick}]`), hash);
            assert.equal(await page.evaluate(`${ENGINE}.multiplayer.connection.resyncs`), 0);
        }
        await closePages();
        return `both had the server's hash ${hash} at tick ${tick}`;
    },
};

try {
    for await (const line of createInterface(process.stdin)) {
        /** @type {unknown} */
        const request = JSON.parse(line);
        const [name = '', ...values] = /** @type {string[]} */ (request);
        const outcome = await requests[name]?.(...values);
        // An edit of several files is a mistake until the last is saved.
        if (name !== 'edited') assert.deepEqual(problems, []);
        console.log(`done: ${outcome}`);
    }
} catch (error) {
    console.error(error, problems, await Promise.all(pages.map((page) => page.innerText('body'))));
    await browser.close();
    process.exit(1);
}
await browser.close();
