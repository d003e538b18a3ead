import { readdirSync, readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { sage } from '../../../core/src/build/vite.js';
import { launchChromium, serveBundled } from '../../../testing/browser.js';
import { root } from '../../../testing/resolve.js';
import { Racer, Referee } from './game.js';
import { join, relay, start, until } from './support.js';

const folder = fileURLToPath(new URL('.', import.meta.url));
let browser: Awaited<ReturnType<typeof launchChromium>>;
let site: Awaited<ReturnType<typeof serveBundled>>;

beforeAll(async () => {
    [browser, site] = await Promise.all([launchChromium(), serveBundled(folder, { plugins: [sage()] })]);
});
afterAll(() => Promise.all([browser.close(), site.close()]));

async function visit(server: string, name: string) {
    const page = await browser.newPage({ viewport: { width: 260, height: 200 } });
    onTestFinished(() => page.close());
    page.setDefaultTimeout(90_000);
    await page.goto(`${site.url}?${new URLSearchParams({ server, name }).toString()}`);
    await page.waitForSelector('[data-state^=playing]', { state: 'attached' });
    return page;
}

test("two pages finish a match with the server's hash", async () => {
    let last = '';
    const { server, url, errors } = await start({
        tick: ({ simulation }) => simulation.getEntity('referee', Referee)!.winner < 0,
        close: ({ simulation }) => (last = `${simulation.tick} ${simulation.hash}`),
    });
    const pages = [await visit(url, 'Ada'), await visit(url, 'Bo')] as const;
    await until(() => server.rooms[0]!.players.length === 2);
    await pages[1].keyboard.down('d');
    for (const page of pages) {
        const output = await page.waitForSelector('[data-state^=closed]', { state: 'attached' });
        expect(await output.textContent()).toBe('player 1 won');
        expect(await output.getAttribute('data-confirmed')).toBe(last);
        expect(await output.getAttribute('data-state')).toMatch(/with 0 resyncs$/);
    }
    expect(errors).toEqual([]);
});

test('a page aims with the pointer, and keeps its seat across a lost connection and a reload', async () => {
    const joins: string[] = [];
    const { server, url } = await start({
        open({ simulation }) {
            simulation.bus.on('session:joined', ({ payload }) =>
                joins.push(`${payload.player} ${payload.returning}`),
            );
        },
    });
    await join(url, { room: 'finals' });
    const link = await relay(server.port);
    const page = await visit(link.url, 'Ada');
    const racer = await until(() => server.rooms[0]!.simulation.getEntity('racer1', Racer));
    const canvas = (await page.locator('canvas').boundingBox())!;
    await page.mouse.move(canvas.x + 200, canvas.y + 40);
    await until(() => racer.aim.x);
    expect({ ...racer.aim }).toEqual({ x: 1, y: 0.5 });

    link.cut();
    await until(() => joins.length === 3);
    await page.reload();
    await until(() => joins.length === 4);
    expect(joins).toEqual(['0 false', '1 false', '1 true', '1 true']);
});

test("a page's bundle has neither ws nor the server", () => {
    const assets = `${root}build/web/sites/web/runtime/tests/server/assets/`;
    const texts = readdirSync(assets).map((name) => readFileSync(assets + name, 'latin1'));
    expect(texts.some((text) => text.includes('sg_web_connect'))).toBe(true);
    expect(texts.filter((text) => /sg_lobby_|Sec-WebSocket/i.test(text)).length).toBe(0);
});
