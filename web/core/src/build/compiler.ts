import { createRequire } from 'node:module';
import type TS from 'typescript';

/** The TypeScript compiler. `import` would first scan its 9 MB for the names of its exports. */
export const ts = createRequire(import.meta.url)('typescript') as typeof TS;
