// The Vite plugin's dev server hands this out in place of script/prebuilt.ts, so no site holds it.
import create from '../../wasm/dev.js';
import type { Game } from '../api/engine.js';
import type { Instrumented } from '../create.js';
import { prebuilt as shipped } from '../script/prebuilt.js';
import { ScriptReload } from './script-reload.js';
import type { Hot } from './world-keeper.js';

export { defaultAssets } from '../script/prebuilt.js';

// Vite looks for these very words.
const hot = (import.meta as ImportMeta & { hot: Hot }).hot;
// A worker has no page to show an edit on.
const reload = typeof document === 'undefined' ? undefined : new ScriptReload(hot);

export const prebuilt: Game & Instrumented = {
    ...shipped,
    create,
    wasm: new URL('../../wasm/dev.wasm', import.meta.url),
    instrument: reload?.attach.bind(reload),
};
