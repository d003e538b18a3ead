import { readdirSync, readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { sage } from '../../../core/src/build/vite.js';
import { launchChromium, serveBundled } from '../../../testing/browser.js';
import { root } from '../../../testing/resolve.js';
import { start, until } from './support.js';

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
    const { server, url, errors, hashes } = await start();
    const pages = [await visit(url, 'Ada'), await visit(url, 'Bo')] as const;
    await until(() => server.rooms[0]!.players.length === 2);
    await pages[1].keyboard.down('d');
    for (const page of pages) {
        const output = await page.waitForSelector('output:text("player 1 won")');
        const [tick, hash] = (await output.getAttribute('data-confirmed'))!.split(' ');
        expect(hash).toBe(hashes.get(`finals ${tick}`) ?? 'a tick that the server never ran');
        expect(await output.getAttribute('data-state')).toMatch(/with 0 resyncs$/);
    }
    expect(errors).toEqual([]);
});

test("a page's bundle has neither ws nor the server", () => {
    const assets = `${root}build/web/sites/web/runtime/tests/server/assets/`;
    const texts = readdirSync(assets).map((name) => readFileSync(assets + name, 'latin1'));
    expect(texts.some((text) => text.includes('sg_web_connect'))).toBe(true);
    expect(texts.filter((text) => /sg_lobby_|Sec-WebSocket/i.test(text)).length).toBe(0);
});
