import { defineConfig } from 'vitest/config';

export default defineConfig({ test: { include: ['*.firefox.ts'], testTimeout: 300_000 } });
