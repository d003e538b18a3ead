import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { fileURLToPath } from 'node:url';
import { build, preview, type Plugin } from 'vite';
import { expect, onTestFinished, test } from 'vitest';
import { launchChromium } from '../../../testing/browser.js';
import { QUIET_FIREFOX } from '../../../testing/firefox.js';
import { alias } from '../../../testing/resolve.js';
import { sage } from '../../src/build/vite.js';
import { hashOfArithmetic } from './page/arithmetic.js';

async function openInChromium(url: string) {
    const browser = await launchChromium();
    onTestFinished(() => browser.close());
    await (await browser.newPage()).goto(url);
}

function openInFirefox(url: string, folder: string) {
    const lines = Object.entries(QUIET_FIREFOX).map(
        (entry) => `user_pref(${JSON.stringify(entry).slice(1, -1)});\n`,
    );
    writeFileSync(join(folder, 'user.js'), lines.join(''));
    const firefox = spawn('firefox-esr', ['--headless', '--no-remote', '--profile', folder, url], {
        stdio: 'ignore',
    });
    onTestFinished(async () => void (firefox.kill() && (await once(firefox, 'exit'))));
}

// `make firefox` sets this.
const browsers: Record<string, (url: string, folder: string) => unknown> = process.env.SAGE_FIREFOX
    ? { Firefox: openInFirefox }
    : { Chromium: openInChromium };

test.each(Object.entries(browsers))(
    'a minified page in %s computes the bits that Node does',
    async (_, open) => {
        const folder = mkdtempSync(join(tmpdir(), 'sage-browser-'));
        onTestFinished(() => rmSync(folder, { recursive: true, maxRetries: 5 }));
        const root = fileURLToPath(new URL('page/', import.meta.url));
        const shared = {
            configFile: false,
            root,
            logLevel: 'error',
            build: { outDir: join(folder, 'site') },
        } as const;
        await build({ ...shared, resolve: { alias }, plugins: [sage()] });
        let plugin!: Plugin;
        const reported = new Promise<string>((resolve) => {
            plugin = {
                name: 'report',
                configurePreviewServer: ({ middlewares }) =>
                    void middlewares.use('/report', (request, response) =>
                        resolve(text(request).finally(() => response.end())),
                    ),
            };
        });
        const server = await preview({
            ...shared,
            plugins: [plugin],
            preview: { host: '127.0.0.1', port: 0 },
        });
        onTestFinished(() => server.close());
        await open(server.resolvedUrls!.local[0]!, folder);
        expect(await reported).toBe(hashOfArithmetic());
    },
);
