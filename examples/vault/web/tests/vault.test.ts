// The built site, in Chromium, by keys and clicks alone. Screenshots land in build/screenshots/.
import type { Locator, Page } from 'playwright-core';
import { afterEach, beforeEach, expect, test } from 'vitest';
import { launchChromium } from '../../../../web/testing/browser.js';
import { root } from '../../../../web/testing/resolve.js';
import { PATIENT, useSite } from './site.js';

const site = useSite('vault-test');
let page: Page;
let crashes: Error[];

beforeEach(async () => {
    page = await site.browser.newPage({ viewport: { width: 640, height: 360 } });
    page.setDefaultTimeout(PATIENT.timeout);
    crashes = [];
    page.on('pageerror', (error) => crashes.push(error));
});

afterEach(async () => {
    await page.close();
    expect(crashes).toEqual([]);
});

const open = () => page.goto(site.url);
const shoot = (name: string) => page.screenshot({ path: `${root}build/screenshots/vault-${name}.png` });
const button = (name: string | RegExp): Locator => page.getByRole('button', { name });
const crystals = (found: number): Locator => page.getByRole('img', { name: `${found} of 4 crystals` });
const alertText = () => page.getByRole('alert').innerText();

/** Goes down the menu with the arrow key, and presses Enter. */
async function choose(name: string): Promise<void> {
    const target = button(new RegExp(`^${name}`));
    await target.waitFor();
    while (!(await target.evaluate((each) => each === document.activeElement)))
        await page.keyboard.press('ArrowDown');
    await page.keyboard.press('Enter');
}

/** The first crystal is straight ahead. */
async function walkToCrystal(key: string): Promise<void> {
    await crystals(0).waitFor();
    await page.keyboard.down(key);
    await crystals(1).waitFor();
    await page.keyboard.press('Escape');
    await page.keyboard.up(key);
}

test('play, save, reload the page and load', async () => {
    await open();
    await button('Play').waitFor();
    await shoot('title');
    await choose('Play');
    await page.getByText('Push the crate onto the plate').waitFor();
    await walkToCrystal('w');
    await choose('Save');
    await choose('Slot 2');
    await button(/Slot 2 courtyard · 1 crystal/).waitFor();
    await shoot('saved');

    await page.reload();
    await choose('Load');
    await button(/Slot 2 courtyard · 1 crystal/).waitFor();
    await choose('Slot 2');
    await crystals(1).waitFor();
    await page.getByRole('dialog').waitFor({ state: 'detached' });
    await shoot('loaded');

    await page.keyboard.press('Escape');
    await choose('Load');
    await choose('Delete Slot 2');
    await page.getByText('Delete Slot 2?').waitFor();
    await choose('Delete$');
    await button('Slot 2 Empty').waitFor();
    await choose('Back');
    await choose('Restart level');
    await crystals(0).waitFor();
}, 300_000);

test('a rebound key and a volume outlast a reload', async () => {
    await open();
    await choose('Settings');
    const music = page.getByRole('slider', { name: 'Music' });
    await music.press('ArrowLeft');
    await music.press('ArrowLeft');
    await choose('Back');
    await choose('Controls');
    await choose('Move forward');
    await page.getByText('Press a control').waitFor();
    await page.keyboard.press('Space');
    await button('Move forward Space').waitFor();
    await button('Jump W').waitFor();
    await shoot('controls');
    const stored = async () => JSON.stringify(await page.context().storageState({ indexedDB: true }));
    await expect.poll(stored, PATIENT).toContain('bindings');

    await page.reload();
    await choose('Settings');
    expect(await music.inputValue()).toBe('0.8');
    await choose('Back');
    await choose('Play');
    await page.getByText('W Jump').waitFor();
    await walkToCrystal('Space');
}, 300_000);

test('a full quota is reported, and the slot stays empty', async () => {
    await open();
    await choose('Play');
    await crystals(0).waitFor();
    await page.keyboard.press('Escape');
    const devtools = await page.context().newCDPSession(page);
    await devtools.send('Storage.overrideQuotaForOrigin', {
        origin: new URL(page.url()).origin,
        quotaSize: 1,
    });
    await choose('Save');
    await choose('Slot 1');
    expect(await alertText()).toMatch(/full|quota/i);
    expect(await button('Slot 1').innerText()).toMatch(/empty/i);
    await shoot('quota');
}, 300_000);

test('a failed download of the game is reported, and can be tried again', async () => {
    await page.route('**/game-*.wasm', (route) => route.abort(), { times: 1 });
    await page.route('**/courtyard-*.glb', () => undefined);
    await open();
    expect(await alertText()).toMatch(/could not be downloaded[^]*\.wasm/);
    await shoot('no-download');
    await button('Try again').click();
    const progress = () => page.getByRole('progressbar').getAttribute('aria-valuenow').then(Number);
    await expect.poll(progress, PATIENT).toBeGreaterThanOrEqual(40);
    await shoot('loading');
});

test('a missing asset is named', async () => {
    await page.route('**/hero-*.glb', (route) => route.fulfill({ status: 404 }));
    await open();
    expect(await alertText()).toMatch(/is missing[^]*hero\.glb/);
});

test("a level's text is shown as text", async () => {
    const markup = '<img src=x onerror=alert(1)>';
    await page.route('**/courtyard-*.yaml', (route) => route.fulfill({ body: `scene: "${markup}.glb"` }));
    await open();
    expect(await alertText()).toContain(markup);
    expect(await page.locator('img[src=x]').count()).toBe(0);
});

test('a browser without WebGL2 is told so', async () => {
    const plain = await launchChromium(['--disable-webgl2']);
    try {
        page = await plain.newPage();
        page.setDefaultTimeout(PATIENT.timeout);
        await open();
        expect(await alertText()).toMatch(/cannot run the game[^]*WebGL2/);
    } finally {
        await plain.close();
    }
});
