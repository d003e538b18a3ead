import { sage } from '@sage-c/core/vite';
import vue from '@vitejs/plugin-vue';
import { defineConfig } from 'vite';

export default defineConfig({
    // Relative addresses, so that the site works under any path.
    base: './',
    plugins: [sage({ matches: 'server/matches.ts' }), vue()],
});
