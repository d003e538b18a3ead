import { existsSync } from 'node:fs';
import { delimiter, join, relative } from 'node:path';
import { chromium, type Browser } from 'playwright-core';
import { build, createServer, preview, type InlineConfig } from 'vite';
import { alias, root } from './resolve.js';

/** The shell has no toolbars, which cost each page more time than most tests take. It crawls once a page locks the pointer. */
type Program = 'chromium-headless-shell' | 'chromium';

/** Starts the Chromium that $CHROMIUM names, or the one on the PATH, with WebGL2 in software. */
export async function launchChromium(
    extraArguments: string[] = [],
    program: Program = 'chromium-headless-shell',
): Promise<Browser> {
    const onPath = (process.env.PATH ?? '').split(delimiter).map((folder) => join(folder, program));
    const executablePath = process.env.CHROMIUM ?? onPath.find((path) => existsSync(path));
    if (!executablePath) throw new Error(`${program} is not on the PATH: install it, or set CHROMIUM`);
    const args = ['--use-angle=swiftshader', '--enable-unsafe-swiftshader', '--disable-quic'];
    return chromium.launch({ executablePath, args: [...args, ...extraArguments] });
}

export interface Site {
    url: string;
    close(): Promise<void>;
}

/** Serves a folder through Vite, on a free loopback port. */
export async function serve(folder: string, config: InlineConfig = {}): Promise<Site> {
    const server = await createServer({
        configFile: false,
        root: folder,
        appType: 'mpa',
        logLevel: 'warn',
        resolve: { alias },
        optimizeDeps: { noDiscovery: true },
        server: { host: '127.0.0.1', port: 0, watch: null, ws: false, fs: { allow: [root] } },
        ...config,
    });
    await server.listen();
    const url = server.resolvedUrls?.local[0];
    if (!url) throw new Error('Vite is not listening');
    return { url, close: () => server.close() };
}

/** Bundles a folder as for a release, and serves the result from below the site's root. */
export async function serveBundled(folder: string, config: InlineConfig = {}): Promise<Site> {
    const outDir = join(root, 'build/web/sites', relative(root, folder));
    const shared = {
        configFile: false,
        root: folder,
        appType: 'mpa',
        logLevel: 'error',
        resolve: { alias },
    } as const;
    await build({
        ...shared,
        base: './',
        build: { outDir, emptyOutDir: true, reportCompressedSize: false },
        ...config,
    });
    const server = await preview({
        ...shared,
        base: '/game/',
        build: { outDir },
        preview: { host: '127.0.0.1', port: 0 },
    });
    const url = server.resolvedUrls?.local[0];
    if (!url) throw new Error('Vite is not listening');
    return { url, close: () => server.close() };
}
