/** From the top of the pile to the bottom. */
const KINDS = ['status', 'log', 'file', 'code', 'build'] as const;
type Kind = (typeof KINDS)[number];

const PILE_STYLE = 'position: fixed; inset: auto 0 0; z-index: 2147483647; pointer-events: none';
const BAND_STYLE = 'margin: 0; padding: 6px 12px; color: white; font: 13px monospace; white-space: pre-wrap';

/** What went wrong with an edit, in bands along the bottom of the page. */
export class Messages {
    readonly #bands = new Map<Kind, HTMLElement>();
    readonly #timers = new Map<Kind, ReturnType<typeof setTimeout>>();

    constructor() {
        const pile = document.createElement('div');
        pile.style.cssText = PILE_STYLE;
        for (const kind of KINDS) {
            const band = pile.appendChild(document.createElement('pre'));
            band.style.cssText = `${BAND_STYLE}; background: ${kind === 'status' ? '#20242ce6' : '#7a1420e6'}`;
            band.role = kind === 'status' ? 'status' : 'alert';
            band.hidden = true;
            this.#bands.set(kind, band);
        }
        document.body.append(pile);
    }

    /** An empty text hides the band. */
    show(kind: Kind, text: string, milliseconds?: number): void {
        Object.assign(this.#bands.get(kind) as HTMLElement, { textContent: text, hidden: !text });
        clearTimeout(this.#timers.get(kind));
        if (milliseconds)
            this.#timers.set(
                kind,
                setTimeout(() => this.show(kind, ''), milliseconds),
            );
    }
}
