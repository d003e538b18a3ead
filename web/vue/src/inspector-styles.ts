import type { CSSProperties } from 'vue';

const PLAIN = { border: 0, font: 'inherit', color: 'inherit', background: 'none' };

// Inline, so that the package needs no stylesheet.
export const STYLES = {
    frame: {
        position: 'absolute',
        inset: '0 0 0 auto',
        boxSizing: 'border-box',
        display: 'flex',
        flexDirection: 'column',
        gap: '6px',
        width: 'min(440px, 100%)',
        padding: '8px',
        font: '12px/1.5 ui-monospace, monospace',
        color: '#e6e6f0',
        background: 'rgb(14 14 24 / 92%)',
        userSelect: 'text',
    },
    bar: { display: 'flex', flexWrap: 'wrap', gap: '4px' },
    button: { ...PLAIN, padding: '2px 8px', borderRadius: '4px', background: '#2a2a3c', cursor: 'pointer' },
    on: { color: '#0e0e18', background: '#7fe0d8' },
    panel: { flex: 1, minHeight: 0, overflowY: 'auto' },
    /** Keeps the newest line in view. */
    fromEnd: { display: 'flex', flexDirection: 'column-reverse' },
    row: {
        ...PLAIN,
        display: 'flex',
        justifyContent: 'space-between',
        gap: '12px',
        width: '100%',
        padding: 0,
        textAlign: 'left',
        whiteSpace: 'pre-wrap',
    },
    value: { minWidth: 0, overflowWrap: 'anywhere', opacity: 0.8 },
    marked: { color: '#ffc857' },
    link: { cursor: 'pointer' },
    input: { ...PLAIN, padding: '4px 8px', borderRadius: '4px', background: '#2a2a3c' },
} satisfies Record<string, CSSProperties>;
