import { execFile } from 'node:child_process';
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { expect, onTestFinished, test } from 'vitest';
import { launchChromium, serve } from '../../../../web/testing/browser.js';
import { root } from '../../../../web/testing/resolve.js';

const [WIDTH, HEIGHT, FRAMES] = [480, 360, 2];
// The desktop draws its HUD above and below these rows.
const [TOP, BOTTOM] = [116, 310];
const SHOTS = `${root}build/screenshots`;

async function drawOnDesktop(): Promise<string> {
    const data = mkdtempSync(join(tmpdir(), 'vault-'));
    onTestFinished(() => rmSync(data, { recursive: true }));
    const path = `${SHOTS}/courtyard-desktop.png`;
    const flags = [
        '--screenshot',
        path,
        '--frames',
        `${FRAMES}`,
        '--size',
        `${WIDTH}x${HEIGHT}`,
        '--quality',
        'high',
        '--mute',
    ];
    const env = { ...process.env, DISPLAY: undefined, WAYLAND_DISPLAY: undefined, XDG_DATA_HOME: data };
    await promisify(execFile)(`${root}build/native/bin/vault`, flags, { env });
    return `data:image/png;base64,${readFileSync(path, 'base64')}`;
}

/** For each pixel, the largest difference among its channels, out of 255. */
function differences(first: string, second: string, shift = 0): number[] {
    const [a, b] = [first.split(',').map(Number), second.split(',').map(Number)];
    return Array.from({ length: (BOTTOM - TOP) * WIDTH }, (_, i) => {
        const at = 4 * (TOP * WIDTH + i);
        return Math.max(
            ...[0, 1, 2].map((c) => Math.abs((a[at + c] ?? NaN) - (b[at + 4 * shift + c] ?? NaN))),
        );
    });
}

const mean = (values: number[]): number => values.reduce((a, b) => a + b) / values.length;

test('the desktop and Chromium draw the same courtyard', async () => {
    mkdirSync(SHOTS, { recursive: true });
    const desktopPng = await drawOnDesktop();
    const site = await serve(fileURLToPath(new URL('page', import.meta.url)));
    onTestFinished(() => site.close());
    const browser = await launchChromium([], 'chromium'); // Vault locks the pointer
    onTestFinished(() => browser.close());
    const page = await browser.newPage();
    await page.goto(site.url, { timeout: 0 });

    const chromium = await page.evaluate((size) => pictures.draw(...size), [WIDTH, HEIGHT, FRAMES] as const);
    writeFileSync(`${SHOTS}/courtyard-chromium.png`, chromium.png.split(',')[1] ?? '', 'base64');
    const desktop = await page.evaluate((png) => pictures.decode(png), desktopPng);

    const apart = differences(desktop, chromium.pixels);
    expect(mean(apart)).toBeLessThan(3);
    expect(mean(apart.map((each) => Number(each > 32)))).toBeLessThan(0.01);
    // The tolerance is tight enough to notice the picture moving by one pixel.
    expect(mean(differences(desktop, chromium.pixels, 1))).toBeGreaterThan(3);
});
