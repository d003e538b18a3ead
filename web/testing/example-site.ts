import vue from '@vitejs/plugin-vue';
import type { UserConfig } from 'vite';
import { alias, root } from './resolve.js';

/** How an example's page is served and bundled, on the packages' sources. */
export function exampleConfig(name: string): UserConfig {
    return {
        // Relative addresses, so that the site works under any path.
        base: './',
        // A missing file is then a 404, and not this page again.
        appType: 'mpa',
        plugins: [vue()],
        resolve: { alias },
        server: { host: 'localhost', fs: { allow: [root] } },
        build: {
            outDir: `${root}build/web/${name}`,
            emptyOutDir: true,
            assetsInlineLimit: 0,
        },
    };
}
