import game from '@games/probe';
import type { EngineOptions, GameEngine } from '@sage-c/runtime';
import { createApp, createSSRApp, h, KeepAlive, reactive } from 'vue';
import { SageCanvas } from '../../src/index.js';
import { held } from './ledger.js';
import TestGame from './TestGame.vue';

function mount(options: EngineOptions = {}) {
    const element = document.body.appendChild(document.createElement('div'));
    // Deeply reactive, as a game and options kept in a store would be.
    const state = reactive({
        game,
        options,
        shown: true,
        inspecting: false,
        engines: [] as GameEngine[],
        errors: [] as string[],
    });
    let settle = (): void => undefined;
    const settled = new Promise<void>((resolve) => (settle = resolve));
    const handlers = {
        onReady: (engine: GameEngine) => (state.engines.push(engine), settle()),
        onError: (error: Error) => (state.errors.push(error.message), settle()),
    };
    function inner() {
        const { game, options, inspecting, shown } = state;
        // eslint-disable-next-line @typescript-eslint/no-unsafe-argument -- only vue-tsc knows a component's type
        return shown ? h(TestGame, { game, options, inspecting, ...handlers }) : null;
    }
    const app = createApp({ render: () => h(KeepAlive, null, inner) });
    app.mount(element);
    return { state, settled, unmount: () => (app.unmount(), element.remove()) };
}

function hydrate(html: string): Promise<GameEngine> {
    const element = document.body.appendChild(document.createElement('div'));
    element.innerHTML = html;
    return new Promise((onReady) => createSSRApp(() => h(SageCanvas, { game, onReady })).mount(element));
}

const harness = { held, mount, hydrate, mounted: [] as ReturnType<typeof mount>[] };
declare global {
    var rig: typeof harness;
}
globalThis.rig = harness;
