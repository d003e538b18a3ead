// The native server, a desktop client in a window and the built site in Chromium, over loopback sockets.
// Screenshots land in build/screenshots/.
import { execFileSync, spawn, type ChildProcess } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import type { Browser, Page } from 'playwright-core';
import { build, preview, type PreviewServer } from 'vite';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { launchChromium, serveBundled } from '../../../../web/testing/browser.js';
import { root } from '../../../../web/testing/resolve.js';

const PATIENT = { timeout: 200_000, interval: 100 };
const bin = `${root}build/native/bin`;
const shots = `${root}build/screenshots`;
const children: ChildProcess[] = [];
let browser: Browser;
let site: PreviewServer;

function start(program: string, flags: string[], env = {}) {
    const child = spawn(program, flags, {
        env: { ...process.env, XDG_DATA_HOME: `${root}build/web/arena-data`, ...env },
        stdio: ['ignore', 'pipe', 'inherit'],
    });
    children.push(child);
    let text = '';
    child.stdout.on('data', (data: Buffer) => (text += data.toString()));
    const exit = once(child, 'close').then(([code]) => code as number | null);
    const firstLine = async () => {
        await expect.poll(() => text, PATIENT).toContain('\n');
        return text.split('\n')[0] as string;
    };
    return { child, exit, firstLine, text: () => text };
}

async function join(page: Page, fields: Record<string, string>): Promise<void> {
    for (const [label, value] of Object.entries(fields)) await page.getByLabel(label).fill(value);
    await page.getByRole('button', { name: 'Join' }).press('Enter');
}

beforeAll(async () => {
    const config = { root: fileURLToPath(new URL('..', import.meta.url)), logLevel: 'warn' as const };
    const outDir = `${root}build/web/arena-test`;
    await build({ ...config, build: { outDir, reportCompressedSize: false } });
    site = await preview({ ...config, build: { outDir }, preview: { host: '127.0.0.1', port: 0 } });
    browser = await launchChromium();
    mkdirSync(shots, { recursive: true });
});

afterAll(async () => {
    for (const child of children.reverse()) child.kill();
    await browser.close();
    await site.close();
});

test("a desktop client and a late Chromium client finish a match with the server's hash", async () => {
    const limits = '--port 0 --status-port 0 --seconds 12 --timeout 60 --token key --log warning';
    const server = start(`${bin}/arena-server`, limits.split(' '));
    const ports = JSON.parse(await server.firstLine()) as { enet: number; websocket: number; status: number };
    const metrics = async () => (await fetch(`http://127.0.0.1:${ports.status}/metrics`)).text();

    const page = await browser.newPage({ viewport: { width: 640, height: 360 } });
    page.setDefaultTimeout(PATIENT.timeout);
    const crashes: Error[] = [];
    page.on('pageerror', (error) => crashes.push(error));
    await page.goto(`${site.resolvedUrls?.local[0]}?scale=0.5`);
    await join(page, { Server: 'ftp://127.0.0.1' });
    await page.getByRole('alert').getByText('cannot connect to ftp:').waitFor();
    await join(page, { Server: `ws://127.0.0.1:${ports.websocket}`, Name: '<i>Web</i>', Token: 'guess' });
    await page.getByRole('alert').getByText("not this server's token").waitFor();

    const screen = start('Xvfb', ['-displayfd', '1', '-nolisten', 'tcp', '-screen', '0', '640x360x24']);
    const display = { DISPLAY: `:${await screen.firstLine()}`, WAYLAND_DISPLAY: '' };
    const client = ['--server', `127.0.0.1:${ports.enet}`, '--token', 'key', '--bot'];
    const view = '--name Desktop --size 640x360 --scale 0.5 --quality low --fps 15 --mute --frames 100000';
    const shot = ['--screenshot', `${shots}/arena-desktop.png`];
    const desktop = start(`${bin}/arena`, [...client, ...view.split(' '), ...shot], display);
    start(`${bin}/arena`, [...client, '--headless', '--name', 'Bot']);

    // The match starts with those two, so the page joins one that is under way.
    await expect.poll(metrics, PATIENT).toContain('\nsage_players 2\n');
    await join(page, { Token: 'key' });
    await page.getByText('<i>Web</i>').waitFor();
    const label = () => page.getByText('<i>Web</i>').evaluate((name) => name.getBoundingClientRect().y);
    const before = await label();
    await page.keyboard.down('KeyS');
    await expect.poll(label, PATIENT).toBeGreaterThan(before + 50);
    await page.keyboard.up('KeyS');

    // Matches follow each other, so a slow machine only takes a later one.
    const result = await page.getByText(/^result \d+:\d+ at tick \d+ with hash [0-9a-f]{16}$/).innerText();
    await expect.poll(server.text, PATIENT).toContain(`${result} in room`);
    await expect.poll(desktop.text, PATIENT).toContain(result);
    expect(await page.locator('footer').innerText()).toMatch(/ping [1-9]\d* ms · [1-9]\d* rollbacks/);
    const counts = await metrics();
    expect(counts).toContain('\nsage_resyncs_total 0\n');
    expect(counts).toContain('\nsage_players 3\n');

    // Each types a line.
    const xdotool = (...words: string[]) =>
        execFileSync('xdotool', words, { env: { ...process.env, ...display } });
    await page.keyboard.press('Enter');
    await page.keyboard.type('<b>was</b> %s');
    await page.keyboard.press('Enter');
    const chat = page.getByRole('log').locator('p');
    expect(await chat.innerText()).toBe('<i>Web</i> <b>was</b> %s');
    // A slow window misses what is typed in the frame that opens its field, so this may take another try.
    const typeLine = () => {
        xdotool('mousemove', '320', '180', 'key', 'Return', 'sleep', '0.5', 'type', 'good `game`!!');
        xdotool('key', 'BackSpace', 'Return', 'sleep', '1');
        return chat.allInnerTexts();
    };
    await expect.poll(typeLine, PATIENT).toContain('Desktop good `game`!');

    xdotool('mousemove', '594', '34', 'click', '1'); // Leave
    expect(await desktop.exit).toBe(0);
    await page.locator('.name', { hasText: 'Desktop' }).waitFor({ state: 'detached' });
    expect(await metrics()).toContain('\nsage_drops_total{reason="left"} 1\n');
    await page.screenshot({ path: `${shots}/arena-browser.png` });
    server.child.kill('SIGINT');
    expect(await server.exit).toBe(0);
    await page.getByRole('heading', { name: 'Reconnecting' }).waitFor(); // it may only be restarting
    expect(crashes).toEqual([]);
    await page.close();
}, 600_000);

test('a phone dashes, has its seat back after a reload and after being frozen, and leaves', async () => {
    const server = start(
        `${bin}/arena-server`,
        '--port 0 --status-port 0 --drain 0 --log warning'.split(' '),
    );
    const ports = JSON.parse(await server.firstLine()) as { enet: number; websocket: number; status: number };
    const metrics = async () => (await fetch(`http://127.0.0.1:${ports.status}/metrics`)).text();
    const seated = (count: number) => expect.poll(metrics, PATIENT).toContain(`\nsage_players ${count}\n`);
    const page = await browser.newPage({
        viewport: { width: 640, height: 360 },
        hasTouch: true,
        isMobile: true,
    });
    onTestFinished(() => page.close());
    page.setDefaultTimeout(PATIENT.timeout);
    await page.goto(`${site.resolvedUrls?.local[0]}?scale=0.5`);
    await join(page, { Server: `ws://127.0.0.1:${ports.websocket}`, Name: 'Ada' });
    const names = page.locator('.name');
    const place = () => names.evaluate((name) => name.getBoundingClientRect().x);
    const spot = await place();
    await page.touchscreen.tap(500, 100);
    await page.getByRole('button', { name: 'Dash' }).tap();
    await expect.poll(place, PATIENT).toBeGreaterThan(spot + 20);
    await page.getByLabel('Chat').fill('é'.repeat(64));
    await page.getByLabel('Chat').press('Enter');
    expect(
        await page.getByLabel('Chat').evaluate((field: HTMLInputElement) => field.validationMessage),
    ).toContain('too long');
    await page.getByLabel('Chat').fill('anyone?');
    await page.getByLabel('Chat').press('Enter');
    await page.getByRole('log').getByText('anyone?').waitFor();
    await page.screenshot({ path: `${shots}/arena-touch.png` });

    // Another seat would be a second player, at its own starting spot.
    const expectSeatBack = async () => {
        await seated(1);
        await page.getByRole('heading', { name: 'Waiting for an opponent' }).waitFor();
        await expect.poll(() => names.allInnerTexts(), PATIENT).toEqual(['Ada']);
        expect(await place()).toBeGreaterThan(spot + 20);
    };
    await page.reload();
    await expectSeatBack();

    const devtools = await page.context().newCDPSession(page);
    await devtools.send('Debugger.enable');
    await devtools.send('Debugger.pause');
    await seated(0);
    await devtools.send('Debugger.disable');
    await expectSeatBack();

    await page.getByRole('button', { name: 'Leave' }).tap();
    expect(await page.getByLabel('Name').inputValue()).toBe('Ada');
    await expect.poll(metrics, PATIENT).toContain('\nsage_rooms 0\n');
    await page.reload();
    await page.getByRole('button', { name: 'Join' }).waitFor();
}, 600_000);

test('a page hears confirmed events, keeps up with no frames, and takes its seat back', async () => {
    const server = start(
        `${bin}/arena-server`,
        '--port 0 --status-port 0 --timeout 60 --drain 0 --log warning'.split(' '),
    );
    const { websocket } = JSON.parse(await server.firstLine()) as { websocket: number };
    const bare = await serveBundled(fileURLToPath(new URL('page', import.meta.url)));
    onTestFinished(() => bare.close());
    const page = await browser.newPage();
    await page.goto(`${bare.url}?server=ws://127.0.0.1:${websocket}`);
    expect(JSON.parse(await page.locator('output').innerText({ timeout: 100_000 }))).toEqual([
        ['joined', 'First', false],
        'refused',
        'replaced',
        ['joined', 'First', true],
        'refused',
        0,
        null,
    ]);
});
