import { fileURLToPath } from 'node:url';

export const root = fileURLToPath(new URL('../../', import.meta.url));

/** For Vite: the packages from their sources, and `@games/NAME` from the WebAssembly build. */
export const alias = [
    { find: '@sage-c/core/internal', replacement: `${root}web/core/src/internal.ts` },
    { find: '@sage-c/runtime/server', replacement: `${root}web/runtime/src/server/index.ts` },
    { find: /^@sage-c\/(core|runtime|vue)$/, replacement: `${root}web/$1/src/index.ts` },
    { find: /^@games\/([\w-]+)$/, replacement: `${root}build/wasm/games/$1/index.js` },
];
