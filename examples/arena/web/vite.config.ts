import vue from '@vitejs/plugin-vue';
import { defineConfig } from 'vite';
import { alias, root } from '../../../web/testing/resolve.js';

export default defineConfig({
    // Relative addresses, so that the site works under any path.
    base: './',
    // A missing file is then a 404, and not this page again.
    appType: 'mpa',
    plugins: [vue()],
    resolve: { alias },
    server: { host: 'localhost', fs: { allow: [root] } },
    build: {
        outDir: `${root}build/web/arena`,
        emptyOutDir: true,
        assetsInlineLimit: 0,
        chunkSizeWarningLimit: 1500,
    },
});
