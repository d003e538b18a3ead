import { fileURLToPath } from 'node:url';
import type { Browser } from 'playwright-core';
import { build, preview, type Plugin, type PreviewServer } from 'vite';
import { afterAll, beforeAll } from 'vitest';
import { launchChromium } from '../../../../web/testing/browser.js';
import { root } from '../../../../web/testing/resolve.js';

export const PATIENT = { timeout: 100_000 };

export interface Site {
    browser: Browser;
    url: string;
}

/** Builds the site into `build/web/NAME`, and serves it on a free loopback port. */
export async function serveSite(name: string, plugins: Plugin[] = []): Promise<PreviewServer> {
    const config = {
        root: fileURLToPath(new URL('..', import.meta.url)),
        logLevel: 'warn' as const,
        plugins,
    };
    const outDir = `${root}build/web/${name}`;
    await build({ ...config, build: { outDir, reportCompressedSize: false } });
    return preview({
        ...config,
        base: '/games/vault/',
        build: { outDir },
        preview: { host: '127.0.0.1', port: 0 },
    });
}

/** For the tests of one file: serves the site, and starts Chromium. */
export function useSite(name: string): Site {
    const site = {} as Site;
    let server: PreviewServer;

    beforeAll(async () => {
        server = await serveSite(name);
        site.url = `${server.resolvedUrls?.local[0]}?scale=0.25`;
        site.browser = await launchChromium([], 'chromium'); // Vault locks the pointer
    });

    afterAll(async () => {
        await site.browser.close();
        await server.close();
    });
    return site;
}
