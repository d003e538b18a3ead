// Firefox on Linux tells a page nothing of a mouse's back and forward buttons, and just moves through the
// history. So a game that binds them gets an entry of its own on each side, and a move to one is the press.
import type { Devices } from './devices.js';
import type { PointerLock } from './pointer.js';

const QUICK_MILLISECONDS = 1000;

type Entry = 'behind' | 'home' | 'ahead';

const marked = (entry: Entry): object => ({ ...(history.state as object | null), sageEntry: entry });
const currentEntry = (): Entry | undefined => (history.state as { sageEntry?: Entry } | null)?.sageEntry;

const isHistoryKey = ({ code, altKey, ctrlKey, metaKey }: KeyboardEvent): boolean =>
    /^Browser(Back|Forward)$/.test(code) ||
    ((altKey || ctrlKey || metaKey) && /^(Arrow|Bracket)(Left|Right)$/.test(code));

/** Returns a function to call after each frame. */
export function connectHistoryButtons(devices: Devices, lock: PointerLock): () => void {
    if (!('mozInnerScreenX' in window)) return () => undefined;
    const { canvas, input, signal } = devices;
    let hasAhead = false;
    let returning = false; // to the home entry
    let leaving = false; // as the player means to
    let lastKey: KeyboardEvent | undefined; // unless the mouse was pressed since
    let buttonsReported = false; // as on other systems

    const needs = (control: string): boolean =>
        input.capturing || input.bindings.some((each) => each.control === control);

    function returnHome(by: number): void {
        returning = true;
        history.go(by);
    }

    // A second press can come before the return, and would leave the page. The browser then asks first.
    function guardLeaving(): void {
        const ask = (event: Event): void => void (!leaving && event.preventDefault());
        addEventListener('beforeunload', ask, { signal: AbortSignal.timeout(QUICK_MILLISECONDS) });
    }

    // Firefox skips an entry on which the player did nothing, so this is called only after a press.
    function addEntries(): void {
        if (returning || !devices.active) return;
        const forward = needs('MouseForward');
        if (currentEntry() !== 'home' && (forward || needs('MouseBack'))) {
            history.replaceState(marked('behind'), '');
            history.pushState(marked('home'), '');
            hasAhead = false;
        }
        if (!forward || hasAhead) return;
        history.pushState(marked('ahead'), '');
        hasAhead = true;
        returnHome(-1);
    }

    function onMove(): void {
        const entry = currentEntry();
        const overshot = returning && entry === 'ahead'; // two quick presses each asked to return
        returning = false;
        if (!devices.active || (entry !== 'behind' && entry !== 'ahead')) return;
        const control = entry === 'behind' ? 'MouseBack' : 'MouseForward';
        const byKey = lastKey && isHistoryKey(lastKey) && !lastKey.defaultPrevented;
        lastKey = undefined;
        const pressed =
            !byKey && !overshot && (lock.locked || canvas.matches('canvas:hover')) && input.wants(control);
        if (pressed && !buttonsReported) for (const x of [1, 0]) devices.feed({ control, x });
        leaving = entry === 'behind' && !pressed;
        if (leaving) return history.back();
        if (entry === 'behind') guardLeaving();
        returnHome(entry === 'behind' ? 1 : -1);
    }

    function onKeydown(event: KeyboardEvent): void {
        lastKey = event;
        if (!event.repeat && !event.altKey && !event.metaKey && !isHistoryKey(event)) addEntries();
    }

    function onMousedown({ button }: MouseEvent): void {
        lastKey = undefined;
        buttonsReported ||= button > 2;
        addEntries();
    }

    addEventListener('keydown', onKeydown, { signal, capture: true });
    addEventListener('mousedown', onMousedown, { signal, capture: true });
    addEventListener('popstate', onMove, { signal });
    return () => void (input.capturing && addEntries());
}
