import type { ClassTable, Game, GameEngine, GameOptions } from '@sage-c/runtime';
import {
    computed,
    defineComponent,
    getCurrentInstance,
    h,
    onActivated,
    onBeforeUnmount,
    onDeactivated,
    shallowRef,
    toRaw,
    watch,
    type PropType,
    type SlotsType,
    type VNode,
} from 'vue';
import { provideSage } from './context.js';
import { Session } from './session.js';
import { isSame } from './value.js';

const FRAME_STYLE = { position: 'relative', width: '100%', height: '100%' };
const CANVAS_STYLE = { position: 'absolute', inset: 0, width: '100%', height: '100%', outline: 'none' };
const MESSAGE_STYLE = {
    position: 'absolute',
    inset: 0,
    margin: 'auto',
    height: 'fit-content',
    textAlign: 'center',
};

const isClassTable = (game: Game | ClassTable): boolean => !(game.wasm instanceof URL);

const Provider = defineComponent({
    name: 'SageProvider',
    props: { engine: { type: Object as PropType<GameEngine>, required: true } },
    setup(props, { slots }) {
        provideSage(props.engine);
        return () => slots.default?.();
    },
});

/**
 * Runs a game on a canvas that fills this element, and provides the engine to the default slot. `game` is a table of
 * entity classes or a compiled game, and another one starts a new engine. `options` are read when one starts. Its events are `ready(engine)` and `error(error)`, its
 * other slots `loading({ progress })` and `error({ error, retry })`, and a ref to it has `engine` and `restart()`.
 */
export const SageCanvas = defineComponent({
    name: 'SageCanvas',
    props: {
        game: { type: Object as PropType<Game | ClassTable>, required: true },
        options: { type: Object as PropType<GameOptions>, default: () => ({}) },
    },
    emits: {
        /** The first level is running. */
        ready: (engine: GameEngine) => !engine.disposed,
        /** Any failure. One that ends the game also shows the error slot. */
        error: (error: Error) => error instanceof Error,
    },
    slots: Object as SlotsType<{
        default?: (props: { engine: GameEngine }) => VNode[];
        loading?: (props: { progress: number }) => VNode[];
        error?: (props: { error: Error; retry: () => void }) => VNode[];
    }>,

    setup(props, { emit, expose, slots }) {
        const instance = getCurrentInstance();
        const createSession = (): Session =>
            new Session({
                ready: (engine) => emit('ready', engine),
                error(error) {
                    if (!instance?.vnode.props?.onError) console.error(error);
                    emit('error', error);
                },
            });
        const session = shallowRef(createSession());
        // A canvas has one GL context for life, so each session gets a new one.
        let attempt = 0;

        function restart(): void {
            session.value.close();
            attempt++;
            session.value = createSession();
        }

        function open({ el }: VNode): void {
            void session.value.open(el as HTMLCanvasElement, toRaw(props.game), toRaw(props.options));
        }

        function overlay(): VNode | VNode[] | null {
            const { failure, loading, progress } = session.value.state;
            if (failure) {
                const plain = h('p', { role: 'alert', style: MESSAGE_STYLE }, failure.message);
                return slots.error?.({ error: failure, retry: restart }) ?? plain;
            }
            if (!loading) return null;
            const plain = h('progress', { value: progress, 'aria-label': 'Loading', style: MESSAGE_STYLE });
            return slots.loading?.({ progress }) ?? plain;
        }

        watch(
            () => toRaw(props.game),
            // A template's `:game="{ Player, Coin }"` may be a new object in each render.
            (now, before) => (isClassTable(now) && isSame(now, before)) || restart(),
        );
        onActivated(() => session.value.suspend(false));
        onDeactivated(() => session.value.suspend(true));
        onBeforeUnmount(() => session.value.close());
        expose({ engine: computed(() => session.value.state.engine), restart });

        return () => {
            const { engine, failure } = session.value.state;
            return h('div', { class: 'sage-canvas', style: FRAME_STYLE }, [
                // Taking the canvas away lets the runtime give its context back.
                !failure &&
                    h('canvas', { key: attempt, tabindex: 0, style: CANVAS_STYLE, onVnodeMounted: open }),
                engine && h(Provider, { key: `slot ${attempt}`, engine }, () => slots.default?.({ engine })),
                overlay(),
            ]);
        };
    },
});
