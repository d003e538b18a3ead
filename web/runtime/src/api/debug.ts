/** The panels that "show" can switch on. */
export type DebugPanel = 'stats' | 'inspector' | 'events' | 'timeline' | 'console';

/** One line of a panel. */
export interface DebugRow {
    readonly label: string;
    readonly value: string;
    /** The line that clicking it runs, or empty. */
    readonly command: string;
    /** A heading, a selection or a failure. */
    readonly marked: boolean;
}

/** What the debug tools show now. */
export interface DebugReport {
    readonly paused: boolean;
    /** The panels and shapes that "show" has switched on. */
    readonly shown: readonly string[];
    readonly panels: Readonly<Partial<Record<DebugPanel, readonly DebugRow[]>>>;
    /** `watching` says that "watch" has narrowed it. */
    readonly timeline: {
        readonly first: number;
        readonly last: number;
        readonly tick: number;
        readonly watching: boolean;
    };
}

/** The console, and the panels that it drives. */
export interface Debug {
    /** Runs one line; "help" lists the commands. Its answer or failure joins the console panel, and a failure is thrown too. */
    run(line: string): void;
    /** The rows of the panels that are shown. */
    report(): DebugReport;
    /** What "trace start" has collected, as JSON text in Chrome's trace format. */
    exportTrace(): string;
    /** While a panel has it, the pointer is free and the mouse drives no action. The game's lock returns afterwards. */
    takePointer(taken: boolean): void;
}
