import { SageError, type Debug, type DebugPanel, type DebugReport, type DebugRow } from '@sage-c/runtime';
import { defineComponent, h, onBeforeUnmount, onScopeDispose, ref, shallowRef, watch, type VNode } from 'vue';
import { useSage } from './context.js';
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

function setUpTools(debug: Debug): () => VNode {
    const engine = useSage();
    const { report, run } = useReport(debug);
    const panel = ref<DebugPanel>('stats');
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
    onBeforeUnmount(() => {
        if (engine.disposed) return;
        if (tracing.value) run('trace stop');
        for (const name of debug.report().shown) if (!shownBefore.includes(name)) run(`hide ${name}`);
    });

    function command(text: string): void {
        if (!run(text)) panel.value = 'console';
    }

    function onKeydown({ key, isComposing }: KeyboardEvent): void {
        if (key === 'ArrowUp') line.value = lastLine;
        if (key !== 'Enter' || isComposing || !line.value.trim()) return;
        lastLine = line.value;
        line.value = '';
        // These change what another panel shows. The rest answer in the console.
        if (!/^\s*(watch|scrub|events|select)\b/i.test(lastLine)) panel.value = 'console';
        command(lastLine);
    }

    function trace(): void {
        command(tracing.value ? 'trace stop' : 'trace start');
        if (tracing.value) download('trace.json', debug.exportTrace());
        tracing.value = !tracing.value;
    }

    function row({ label, value, command: onRow, marked }: DebugRow): VNode {
        const style = [STYLES.row, marked && STYLES.marked, !!onRow && STYLES.link];
        const cells = [h('span', label), ' ', h('span', { style: STYLES.value }, value)];
        return onRow
            ? h('button', { style, onClick: () => command(onRow) }, cells)
            : h('div', { style }, cells);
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
        h('aside', { class: 'sage-inspector', 'aria-label': 'Inspector', style: STYLES.frame }, [
            h('div', { role: 'tablist', style: STYLES.bar }, PANELS.map(tab)),
            h('div', { style: STYLES.bar }, switches(report.value)),
            panel.value === 'timeline' && slider(report.value.timeline),
            h(
                'div',
                { role: 'tabpanel', style: [STYLES.panel, panel.value === 'console' && STYLES.fromEnd] },
                [h('div', report.value.panels[panel.value]?.map(row))],
            ),
            h('input', {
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

/** The debug tools, for a `<SageCanvas>`'s default slot. Unmounting it switches off what it switched on. */
export const SageInspector = defineComponent({
    name: 'SageInspector',
    setup() {
        const { debug } = useSage();
        if (debug) return setUpTools(debug);
        return () => h('aside', { style: STYLES.frame }, 'This game was built with SAGE_DEBUG_TOOLS off.');
    },
});
