// Firefox on Linux tells a page nothing of a mouse's back and forward buttons, and just moves through the
// history. So a game that binds them gets numbered entries of its own, and a move among them is the press.
import type { Devices } from './devices.js';
import type { PointerLock } from './pointer.js';

// Entries behind the game's own. Each takes one press that comes before the browser has moved back.
const DEPTH = 12;
// A return can swallow a press that crosses it, so it waits this long for a run of presses to end,
// unless only the spare entries are left.
const PAUSE_MILLISECONDS = 300;
const SPARE = 3;
const QUICK_MILLISECONDS = 1000;

const marked = (entry: number): object => ({ ...(history.state as object | null), sageEntry: entry });
const currentEntry = (): number | undefined => (history.state as { sageEntry?: number } | null)?.sageEntry;

const isHistoryKey = ({ code, altKey, ctrlKey, metaKey }: KeyboardEvent): boolean =>
    /^Browser(Back|Forward)$/.test(code) ||
    ((altKey || ctrlKey || metaKey) && /^(Arrow|Bracket)(Left|Right)$/.test(code));

/** Returns a function to call after each frame. */
export function connectHistoryButtons(devices: Devices, lock: PointerLock): () => void {
    if (!('mozInnerScreenX' in window)) return () => undefined;
    const { canvas, input, signal } = devices;
    let home = currentEntry() ?? 0;
    let at = home;
    let hasAhead = false;
    let returning = 0; // by this many entries
    let timer: ReturnType<typeof setTimeout> | undefined;
    let leaving = false; // as the player means to
    let lastKey: KeyboardEvent | undefined; // unless the mouse was pressed since
    let buttonsReported = false; // as on other systems

    const binds = (control: string): boolean => input.bindings.some((each) => each.control === control);

    function returnHome(): void {
        clearTimeout(timer);
        returning = currentEntry() === at ? home - at : 0;
        if (!returning) return;
        history.go(returning);
        timer = setTimeout(returnHome, QUICK_MILLISECONDS); // a press may cancel it
    }

    // If presses outrun every entry, the browser asks before it leaves.
    function guardLeaving(): void {
        const ask = (event: Event): void => void (!leaving && event.preventDefault());
        addEventListener('beforeunload', ask, { signal: AbortSignal.timeout(QUICK_MILLISECONDS) });
    }

    // Firefox skips an entry on which the player neither clicked nor typed, so each of those adds only one.
    function addEntries(gesture: boolean): void {
        if (currentEntry() === undefined) home = at = 0;
        if (at !== home || !devices.active) return;
        const forward = input.capturing || binds('MouseForward');
        const back = binds('MouseBack');
        if (home ? gesture && back && home < DEPTH : forward || back) {
            history.replaceState(marked(home), '');
            history.pushState(marked((at = ++home)), '');
            hasAhead = false;
        }
        if (!forward || hasAhead) return;
        history.pushState(marked(++at), '');
        hasAhead = true;
        returnHome();
    }

    /** How far the player has moved: not at all, if this is our own return. */
    function arrive(entry: number): number {
        const moved = entry - at;
        at = entry;
        // A press that crosses the return can land on the same entry again.
        if (moved * returning <= 0) return moved || -Math.sign(returning);
        returning = 0;
        return 0;
    }

    function onMove(): void {
        const entry = currentEntry();
        if (!devices.active || entry === undefined) return;
        const moved = arrive(entry);
        const control = moved < 0 ? 'MouseBack' : 'MouseForward';
        const byKey = lastKey && isHistoryKey(lastKey) && !lastKey.defaultPrevented;
        if (moved) lastKey = undefined;
        const pressed = !byKey && (lock.locked || canvas.matches('canvas:hover')) && input.wants(control);
        leaving = moved < 0 && !pressed;
        if (leaving) {
            home = at;
            hasAhead = false;
            return history.go(-at - 1);
        }
        for (let i = 0; pressed && !buttonsReported && i < Math.abs(moved); i++)
            for (const x of [1, 0]) devices.feed({ control, x });
        if (moved < 0) guardLeaving();
        if (returning) return;
        clearTimeout(timer);
        if (at < home && at > SPARE) timer = setTimeout(returnHome, PAUSE_MILLISECONDS);
        else returnHome();
    }

    function onKeydown(event: KeyboardEvent): void {
        lastKey = event;
        if (event.repeat || event.altKey || event.metaKey || isHistoryKey(event)) return;
        addEntries(event.key.length === 1 && !event.ctrlKey);
    }

    function onMousedown({ button }: MouseEvent): void {
        lastKey = undefined;
        buttonsReported ||= button > 2;
        addEntries(button === 0);
    }

    addEventListener('keydown', onKeydown, { signal, capture: true });
    addEventListener('mousedown', onMousedown, { signal, capture: true });
    addEventListener('popstate', onMove, { signal });
    signal.addEventListener('abort', () => clearTimeout(timer));
    return () => void (input.capturing && addEntries(false));
}
