// For the scripts that play a game in Chromium and edit it.
import { readFileSync, writeFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { runnerImport } from 'vite';

/** @returns {Promise<import('playwright-core').Browser>} */
export async function launchChromium() {
    /** @type {{ module: typeof import('../../web/testing/browser.js') }} */
    const testing = await runnerImport(
        fileURLToPath(new URL('../../web/testing/browser.ts', import.meta.url)),
    );
    return testing.module.launchChromium();
}

/**
 * @param {string} path
 * @param {string | RegExp} from
 * @param {string} to
 */
export function edit(path, from, to) {
    const text = readFileSync(path, 'utf8');
    if (text.replace(from, to) === text) throw new Error(`${path} does not have ${String(from)}`);
    writeFileSync(path, text.replace(from, to));
}
