import { defineConfig, type ViteUserConfig } from 'vitest/config';
import { sage } from './web/core/src/build/vite.js';
import { alias } from './web/testing/resolve.js';

/** Each is a game in TypeScript, whose events the build step reads. */
const GAMES = ['web/core/tests/game', 'web/runtime/tests/script', 'web/runtime/tests/server'];

const project = (name: string, test: ViteUserConfig['test']): ViteUserConfig => ({
    resolve: { alias },
    test: {
        name,
        server: { deps: { external: [/\/build\/wasm\//, /\/web\/\w+\/wasm\//] } },
        // Chromium draws in software here.
        testTimeout: 120_000,
        hookTimeout: 120_000,
        ...test,
    },
});

export default defineConfig({
    test: {
        projects: [
            project('web', {
                include: ['web/*/tests/**/*.test.ts', 'examples/*/web/tests/**/*.test.ts'],
                exclude: ['**/node_modules/**', ...GAMES.map((folder) => `${folder}/**`)],
            }),
            ...GAMES.map((root) => ({
                ...project(root.endsWith('server') ? 'server' : root.split('/')[1]!, {}),
                root,
                plugins: [sage()],
            })),
        ],
    },
});
