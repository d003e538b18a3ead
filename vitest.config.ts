import { defineConfig } from 'vitest/config';
import { alias } from './web/testing/resolve.js';

export default defineConfig({
    resolve: { alias },
    test: {
        include: ['web/*/tests/**/*.test.ts', 'examples/*/web/tests/**/*.test.ts'],
        server: { deps: { external: [/\/build\/wasm\//] } },
        // Chromium draws in software here.
        testTimeout: 120_000,
        hookTimeout: 120_000,
    },
});
