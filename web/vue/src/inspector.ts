import { SageError, type Debug, type DebugPanel, type DebugReport, type DebugRow } from '@sage-c/runtime';
import {
    defineComponent,
    h,
    nextTick,
    onBeforeUnmount,
    onScopeDispose,
    ref,
    shallowRef,
    watch,
    type PropType,
    type VNode,
} from 'vue';
import { useSage } from './context.js';
import { isTyping, PANEL_KEYS, useInspectorKeys } from './inspector-keys.js';
import { STYLES } from './inspector-styles.js';

const PANELS = ['stats', 'inspector', 'events', 'timeline', 'console'] as const;
const SHAPES = ['colliders', 'triggers', 'rays'] as const;

// Often enough to look live, and seldom enough to read.
const REFRESH_SECONDS = 0.1;

function download(name: string, text: BlobPart): void {
    const href = URL.createObjectURL(new Blob([text], { type: 'application/json' }));
    Object.assign(document.createElement('a'), { href, download: name }).click();
    URL.revokeObjectURL(href);
}

function toggle(label: string, on: boolean, onClick: () => void): VNode {
    return h('button', { 'aria-pressed': on, style: [STYLES.button, on && STYLES.on], onClick }, label);
}

function useReport(debug: Debug) {
    const report = shallowRef<DebugReport>(debug.report());
    let waited = 0;
    onScopeDispose(
        useSage().registerFrameCallback(({ elapsed }) => {
            if ((waited += elapsed) < REFRESH_SECONDS) return;
            waited = 0;
            report.value = debug.report();
        }),
    );

    /** False if the command failed. The console panel then has the cause. */
    function run(line: string): boolean {
        try {
            debug.run(line);
            return true;
        } catch (error) {
            if (error instanceof SageError) return false;
            throw error;
        } finally {
            report.value = debug.report();
        }
    }
    return { report, run };
}

/** `close` is missing where only the parent can close the inspector. */
function setUpTools(debug: Debug, firstKey: string, close?: () => void): () => VNode {
    const engine = useSage();
    const { report, run } = useReport(debug);
    const panel = ref<DebugPanel>(PANEL_KEYS[firstKey] ?? 'stats');
    const frame = ref<HTMLElement>();
    const field = ref<HTMLInputElement>();
    const focusedBefore = document.activeElement;
    const line = ref('');
    const tracing = ref(false);
    let lastLine = '';

    // The timeline and the event log go on collecting behind other tabs, and stats cost time.
    const shownBefore = report.value.shown;
    watch(
        panel,
        (now, before) => {
            if (before === 'stats' || before === 'inspector') run(`hide ${before}`);
            run(`show ${now}`);
        },
        { immediate: true },
    );
    debug.takePointer(true);
    onBeforeUnmount(() => {
        if (engine.disposed) return;
        giveFocusBack();
        debug.takePointer(false);
        if (tracing.value) run('trace stop');
        for (const name of debug.report().shown) if (!shownBefore.includes(name)) run(`hide ${name}`);
    });

    function command(text: string): void {
        if (!run(text)) panel.value = 'console';
    }

    function giveFocusBack(): void {
        if (!frame.value?.contains(document.activeElement)) return;
        const usable =
            focusedBefore instanceof HTMLElement &&
            focusedBefore.isConnected &&
            focusedBefore !== document.body;
        (usable ? focusedBefore : engine.display?.canvas)?.focus();
    }

    function choose(name: DebugPanel): void {
        panel.value = name;
        if (name === 'console') void nextTick(() => field.value?.focus());
        else if (document.activeElement === field.value) giveFocusBack();
    }

    function toggleShapes(): void {
        const { shown } = debug.report();
        command(`${SHAPES.some((name) => shown.includes(name)) ? 'hide' : 'show'} ${SHAPES.join(' ')}`);
    }

    function timelineCommand(code: string): string | undefined {
        const { paused, timeline } = debug.report();
        if (code === 'BracketLeft') return timeline.watching ? 'scrub back' : 'scrub -1';
        if (code === 'BracketRight') return timeline.watching ? 'scrub on' : 'scrub +1';
        return code === 'Backslash' ? (paused ? 'resume' : 'pause') : undefined;
    }

    useInspectorKeys(engine, (event) => {
        const { code, repeat, target } = event;
        const inField = target === field.value;
        if (!inField && isTyping(event)) return false;
        const named = PANEL_KEYS[code];
        if (named) {
            if (repeat) return true;
            if (close && (named === panel.value || named === 'console')) close();
            else choose(named);
        } else if (code === 'F6') {
            if (!repeat) toggleShapes();
        } else if (code === 'Escape' && (inField || (close && panel.value === 'console'))) {
            (close && panel.value === 'console' ? close : giveFocusBack)();
        } else {
            const text = !inField && panel.value === 'timeline' && timelineCommand(code);
            if (!text) return false;
            run(text); // at either end of the timeline it fails, which is no reason to leave the tab
        }
        return true;
    });
    choose(panel.value);
    if (firstKey === 'F6') toggleShapes();

    function onKeydown({ key, isComposing }: KeyboardEvent): void {
        if (key === 'ArrowUp') line.value = lastLine;
        if (key !== 'Enter' || isComposing || !line.value.trim()) return;
        lastLine = line.value;
        line.value = '';
        const editing = panel.value === 'inspector' && /^\s*set \. /.test(lastLine);
        // These change what another panel shows. The rest answer in the console.
        if (!/^\s*(watch|scrub|events|select)\b/i.test(lastLine) && !editing) panel.value = 'console';
        command(lastLine);
    }

    function trace(): void {
        command(tracing.value ? 'trace stop' : 'trace start');
        if (tracing.value) download('trace.json', debug.exportTrace());
        tracing.value = !tracing.value;
    }

    /** Puts the command that sets a field on the line, with its value selected. */
    async function edit({ label, value }: DebugRow): Promise<void> {
        line.value = `set . ${label} ${value}`;
        await nextTick();
        field.value?.focus();
        field.value?.setSelectionRange(line.value.length - value.length, line.value.length);
    }

    function row(shown: DebugRow): VNode {
        const { label, value, command: onRow, marked } = shown;
        const style = [STYLES.row, marked && STYLES.marked, !!onRow && STYLES.link];
        const cells = [h('span', label), ' ', h('span', { style: STYLES.value }, value)];
        if (onRow) return h('button', { style, onClick: () => command(onRow) }, cells);
        const isField = panel.value === 'inspector' && !marked && label.includes('.');
        if (!isField) return h('div', { style }, cells);
        return h('button', { style, title: 'Edit', onClick: () => void edit(shown) }, cells);
    }

    function tab(name: DebugPanel): VNode {
        const chosen = panel.value === name;
        const style = [STYLES.button, chosen && STYLES.on];
        return h(
            'button',
            { role: 'tab', 'aria-selected': chosen, style, onClick: () => (panel.value = name) },
            name,
        );
    }

    function switches({ paused, shown }: DebugReport): VNode[] {
        return [
            toggle('pause', paused, () => command(paused ? 'resume' : 'pause')),
            h('button', { style: STYLES.button, onClick: () => command('step') }, 'step'),
            ...SHAPES.map((name) =>
                toggle(name, shown.includes(name), () =>
                    command(`${shown.includes(name) ? 'hide' : 'show'} ${name}`),
                ),
            ),
            toggle(tracing.value ? 'save trace' : 'trace', tracing.value, trace),
        ];
    }

    function slider({ first, last, tick }: DebugReport['timeline']): VNode {
        const onInput = ({ target }: Event): void => command(`scrub ${(target as HTMLInputElement).value}`);
        return h('input', {
            type: 'range',
            'aria-label': 'Tick',
            min: first,
            max: last,
            value: tick,
            onInput,
        });
    }

    return () =>
        h('aside', { ref: frame, class: 'sage-inspector', 'aria-label': 'Inspector', style: STYLES.frame }, [
            h('div', { role: 'tablist', style: STYLES.bar }, PANELS.map(tab)),
            h('div', { style: STYLES.bar }, switches(report.value)),
            panel.value === 'timeline' && slider(report.value.timeline),
            h(
                'div',
                { role: 'tabpanel', style: [STYLES.panel, panel.value === 'console' && STYLES.fromEnd] },
                [h('div', report.value.panels[panel.value]?.map(row))],
            ),
            h('input', {
                ref: field,
                'aria-label': 'Command',
                placeholder: 'A command, or "help"',
                spellcheck: false,
                style: STYLES.input,
                value: line.value,
                onInput: ({ target }: Event) => (line.value = (target as HTMLInputElement).value),
                onKeydown,
            }),
        ]);
}

const Panels = defineComponent({
    name: 'SageInspectorPanels',
    props: { firstKey: { type: String, required: true }, close: Function as PropType<() => void> },
    setup(props) {
        const { debug } = useSage();
        if (debug) return setUpTools(debug, props.firstKey, props.close);
        return () => h('aside', { style: STYLES.frame }, 'This game was built with SAGE_DEBUG_TOOLS off.');
    },
});

/**
 * The debug tools, for a `<SageCanvas>`'s default slot. With `v-model:open` the tools' keys open and close it.
 * Closing or unmounting it switches off what it switched on.
 */
export const SageInspector = defineComponent({
    name: 'SageInspector',
    props: { open: { type: Boolean, default: undefined } },
    emits: { 'update:open': (open: boolean) => typeof open === 'boolean' },
    setup(props, { emit }) {
        const engine = useSage();
        let firstKey = '';

        useInspectorKeys(engine, (event) => {
            const { code, repeat } = event;
            if (props.open !== false || !engine.debug || repeat || isTyping(event)) return false;
            if (!(code in PANEL_KEYS) && code !== 'F6') return false;
            firstKey = code;
            emit('update:open', true);
            return true;
        });
        watch(
            () => props.open,
            (open) => open || (firstKey = ''),
        );

        const close = (): void => emit('update:open', false);
        return () => props.open !== false && h(Panels, { firstKey, close: props.open ? close : undefined });
    },
});
