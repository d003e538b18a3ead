import vue from '@vitejs/plugin-vue';
import { fileURLToPath } from 'node:url';
import { defineConfig } from 'vite';

// The C code as WebAssembly, with its assets and types.
const game = fileURLToPath(new URL('../build/web/games/starter/', import.meta.url));

export default defineConfig({
    // Relative addresses, so that the site works under any path.
    base: './',
    plugins: [vue()],
    resolve: { alias: { '@game': `${game}index.js` } },
    server: { fs: { allow: ['.', game] } },
});
