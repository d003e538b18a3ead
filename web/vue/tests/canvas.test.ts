import game from '@games/probe';
import vue from '@vitejs/plugin-vue';
import { readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import type { Browser, Page } from 'playwright-core';
import type { Plugin, ViteDevServer } from 'vite';
import { afterAll, afterEach, beforeAll, beforeEach, expect, test } from 'vitest';
import { createSSRApp, h } from 'vue';
import { renderToString } from 'vue/server-renderer';
import { launchChromium, serve, type Site } from '../../testing/browser.js';
import { root } from '../../testing/resolve.js';
import { SageCanvas } from '../src/index.js';

const FOLDER = fileURLToPath(new URL('page', import.meta.url));
const PATIENT = { timeout: 60_000 };
let browser: Browser;
let site: Site;
let page: Page;
let complaints: string[];

// Edits a component as Vite reads it, which leaves the file alone.
let server: ViteDevServer;
let edition = 'first edition';
const editor: Plugin = {
    name: 'editor',
    enforce: 'pre',
    configureServer: (made) => void (server = made),
    transform: (code, id) => (id.endsWith('TestGame.vue') ? code.replace('first edition', edition) : null),
};

beforeAll(async () => {
    browser = await launchChromium();
    site = await serve(FOLDER, {
        plugins: [editor, vue()],
        server: { host: '127.0.0.1', port: 0, watch: null, fs: { allow: [root] } },
    });
});

afterAll(async () => {
    await browser.close();
    await site.close();
});

beforeEach(async () => {
    page = await browser.newPage();
    page.setDefaultTimeout(PATIENT.timeout);
    complaints = [];
    page.on('pageerror', (error) => complaints.push(error.message));
    page.on(
        'console',
        (line) => /Vue warn|Hydration|Too many/.test(line.text()) && complaints.push(line.text()),
    );
    await page.goto(site.url);
});

afterEach(async () => {
    await page.close();
    expect(complaints).toEqual([]);
});

const mount = () =>
    page.evaluate(() => {
        rig.mounted.push(rig.mount({ logLevel: 'none' }));
        return rig.mounted.at(-1)?.settled;
    });
const held = async () => (await page.requestGC(), page.evaluate(() => rig.held()));
const lines = () => page.locator('output').allTextContents();
const errors = () => page.evaluate(() => rig.mounted[0]?.state.errors);
const states = () =>
    page.evaluate(() =>
        rig.mounted[0]?.state.engines.map((each) =>
            each.disposed ? 'disposed' : each.running ? 'running' : 'stopped',
        ),
    );

/** Waits until every game has taken a few more steps, and so has seen the keys pressed so far. */
async function play(): Promise<void> {
    await page.evaluate(async () => {
        for (const { state } of rig.mounted) {
            const { simulation } = state.engines.at(-1) ?? {};
            const until = (simulation?.tick ?? 0) + 12;
            while (simulation && simulation.tick < until)
                await new Promise((resolve) => setTimeout(resolve, 20));
        }
    });
}

test('shows the loading slot until the first level runs, and the default slot hears the start', async () => {
    const asked = new Promise<() => Promise<void>>(
        (resolve) => void page.route('**/first.yaml', (route) => resolve(() => route.continue())),
    );
    const ready = mount();
    const answer = await asked;
    await expect
        .poll(() => page.locator('progress').getAttribute('value').then(Number), PATIENT)
        .toBeGreaterThan(0);
    expect(await states()).toEqual([]);
    await answer();
    await ready;
    await expect.poll(lines, PATIENT).toEqual(['starts 1, jumps 0, x 0']);
    expect(await page.locator('progress').count()).toBe(0);
    expect(await states()).toEqual(['running']);
});

test.each(['game.wasm', 'first.yaml'])(
    'without %s the error slot shows, nothing is held, and retry works',
    async (file) => {
        const before = await held();
        await page.route(`**/${file}`, (route) => route.fulfill({ status: 404 }), { times: 1 });
        await mount();
        expect(await errors()).toEqual([expect.stringContaining('404')]);
        await expect
            .poll(held, PATIENT)
            .toMatchObject({ loops: 0, contexts: 0, listeners: before.listeners });
        expect(await lines()).toEqual([]);
        await page.getByRole('button', { name: '404' }).click();
        await expect.poll(states, PATIENT).toEqual(['running']);
    },
);

test('a failed handler is emitted and the game goes on, while a crash shows the error slot', async () => {
    await mount();
    const emit = (type: 'probe:fail' | 'probe:crash') =>
        page.evaluate((type) => {
            rig.mounted[0]?.state.engines[0]?.simulation.spawn('Sample');
            rig.mounted[0]?.state.engines[0]?.bus.emit(type);
        }, type);
    await emit('probe:fail');
    await expect.poll(errors, PATIENT).toEqual([expect.stringContaining('asked to fail')]);
    expect(await states()).toEqual(['running']);
    await emit('probe:crash');
    await page.getByRole('button', { name: 'crashed' }).waitFor();
    expect(await states()).toEqual(['disposed']);
});

test('fifty mounts, two of them ended mid-load, leave nothing behind', async () => {
    const before = await held();
    const whileRunning = await page.evaluate(async () => {
        let most;
        for (let i = 0; i < 50; i++) {
            let reached = (): void => undefined;
            const midLoad = new Promise<void>((resolve) => (reached = resolve));
            const never = () => (reached(), new Promise<Uint8Array>(() => undefined));
            // Drawing in software takes a second to set up, so most engines are started and run no frame.
            const special: Record<number, object> = {
                0: {},
                10: { onProgress: reached },
                20: { assets: never },
                49: {},
            };
            const mounted = rig.mount(special[i] ?? { manual: true });
            await Promise.race([mounted.settled, midLoad]);
            if (mounted.state.errors.length) throw new Error(mounted.state.errors[0]);
            most = rig.held();
            mounted.unmount();
        }
        return most;
    });
    expect(whileRunning).toMatchObject({ loops: 1, contexts: 1, observers: 1 });
    expect(whileRunning?.listeners).toBeGreaterThan(before.listeners);
    expect(whileRunning?.memories).toBeGreaterThan(0);
    await expect.poll(held, PATIENT).toEqual(before);
}, 300_000);

test('after a hot reload one loop runs', async () => {
    await mount();
    const { listeners } = await held();
    edition = 'second edition';
    const { client } = server.environments;
    const module = await client.moduleGraph.getModuleByUrl('/TestGame.vue');
    if (module) await client.reloadModule(module);
    await page.getByTitle('second edition').waitFor();
    await expect.poll(states, PATIENT).toEqual(['disposed', 'running']);
    await expect.poll(held, PATIENT).toMatchObject({ listeners, loops: 1, contexts: 1, observers: 1 });
});

test('another game starts a new engine, new options do not, and KeepAlive stops it meanwhile', async () => {
    await mount();
    await page.evaluate(() => rig.mounted.forEach(({ state }) => (state.options = { seed: 1n })));
    await play();
    expect(await states()).toEqual(['running']);
    await page.evaluate(() => rig.mounted.forEach(({ state }) => (state.game = { ...state.game })));
    await expect.poll(states, PATIENT).toEqual(['disposed', 'running']);

    await page.evaluate(() => rig.mounted.forEach(({ state }) => (state.shown = false)));
    expect(await states()).toEqual(['disposed', 'stopped']);
    expect(await held()).toMatchObject({ loops: 0 });
    await page.evaluate(() => rig.mounted.forEach(({ state }) => (state.shown = true)));
    await page.keyboard.press('Space');
    await expect.poll(lines, PATIENT).toEqual(['starts 2, jumps 1, x 0']);
});

test('two canvases have an engine each, and keys go to the one in focus', async () => {
    await mount();
    await mount();
    await page.locator('canvas').nth(1).focus();
    await page.keyboard.press('Space');
    await play();
    expect(await lines()).toEqual(['starts 1, jumps 0, x 0', 'starts 1, jumps 1, x 0']);

    await page.evaluate(() => rig.mounted.pop()?.unmount());
    await page.keyboard.press('Space');
    await expect.poll(lines, PATIENT).toEqual(['starts 1, jumps 1, x 0']);
});

test('typing in a form field does not move the player', async () => {
    await mount();
    await page.evaluate(() =>
        document.body.insertAdjacentHTML('beforeend', '<input><textarea></textarea><p contenteditable>:</p>'),
    );
    for (const field of ['input', 'textarea', '[contenteditable]']) {
        await page.locator(field).pressSequentially('w ');
        await page.keyboard.down('d');
        await play();
        await page.keyboard.up('d');
    }
    expect(await page.inputValue('input')).toBe('w d');
    expect(await lines()).toEqual(['starts 1, jumps 0, x 0']);

    await page.locator('canvas').focus();
    await page.keyboard.down('d');
    await expect.poll(lines, PATIENT).toEqual([expect.stringMatching(/x (0\.|[1-9])/)]);
});

test("a server's markup hydrates, and the game starts on its canvas", async () => {
    const html = await renderToString(createSSRApp(() => h(SageCanvas, { game })));
    const level = await page.evaluate(async (html) => (await rig.hydrate(html)).levels.current, html);
    expect(level).toBe('first.yaml');
    expect(await page.locator('canvas').count()).toBe(1);
    expect(await page.locator('progress').count()).toBe(0);
});

test('the inspector runs commands, finds a change on the timeline, saves a trace and cleans up', async () => {
    await mount();
    await page.evaluate(() => rig.mounted.forEach(({ state }) => (state.inspecting = true)));
    const panel = page.getByRole('tabpanel');
    const click = (role: 'tab' | 'button', name: string) =>
        page.getByRole(role, { name, exact: true }).dispatchEvent('click');
    const type = async (line: string) => (
        await page.getByLabel('Command').fill(line),
        page.keyboard.press('Enter')
    );
    const shown = () => page.evaluate(() => rig.mounted[0]?.state.engines[0]?.debug?.report().shown);
    await panel.getByText(/draw calls/i).waitFor();

    await click('tab', 'timeline');
    await click('button', 'trace');
    await click('button', 'colliders');
    await play();
    await type('set walker legs.jumps 41');
    await play();
    expect(await lines()).toEqual(['starts 1, jumps 41, x 0']);
    await click('tab', 'timeline');
    await type('watch jumps');
    await type('scrub back');
    await panel.getByText(/0\D+41/).waitFor();
    await page.getByRole('slider', { name: 'Tick' }).press('ArrowLeft');
    await expect.poll(lines, PATIENT).toEqual(['starts 1, jumps 0, x 0']);

    await click('tab', 'inspector');
    await panel.getByRole('button', { name: /walker/i }).click();
    await panel.getByRole('button', { name: 'legs.jumps' }).click();
    expect(await page.getByLabel('Command').inputValue()).toBe('set . legs.jumps 0');
    await page.keyboard.type('7\n');
    await panel.getByRole('button', { name: 'legs.jumps 7' }).waitFor();
    await page.screenshot({ path: `${root}build/screenshots/inspector.png` });
    await type('<b>bold</b>');
    await panel.getByText('<b>bold</b>').first().waitFor();

    const [download] = await Promise.all([page.waitForEvent('download'), click('button', 'save trace')]);
    expect(JSON.parse(readFileSync(await download.path(), 'utf8'))).toHaveProperty('traceEvents.0.name');
    expect(await shown()).toContain('colliders');
    await page.evaluate(() => rig.mounted.forEach(({ state }) => (state.inspecting = false)));
    expect(await shown()).toEqual([]);
});
