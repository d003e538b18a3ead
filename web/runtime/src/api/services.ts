import type { ActionName, ActionState, ErrorCode, Vec3 } from '@sage-c/core/internal';

/**
 * The engine carries these requests out over frames, so it must be started. Each promise is rejected if the
 * level fails, in which case the current one runs on, or if a later request replaces it.
 */
export interface Levels {
    readonly current: string | null;
    readonly loading: boolean;
    /** From 0 to 1, and 1 when nothing is loading. */
    readonly progress: number;
    /** Why the latest level failed, until another starts to load or is activated. */
    readonly error: Error | null;

    /** Loads without activating. */
    load(name: string): Promise<void>;
    /** Starts a level afresh. The old one stays loaded. */
    activate(name: string): Promise<void>;
    /** Activates, carries persistent entities to the spawn point, and unloads the old level. */
    change(name: string, spawnPoint?: string): Promise<void>;
    /** Frees a level, or gives up loading it. Throws if it is neither loaded nor loading. */
    unload(name: string): void;
}

/** What a player is holding. The mouse counts as the keyboard. */
export type DeviceKind = 'keyboard' | 'gamepad' | 'touch';

/** One control's tie to an action. */
export interface Binding {
    /** Its place in `Input.bindings`, which the calls that change one take. */
    readonly index: number;
    readonly action: string;
    /** The action's name for menus. */
    readonly actionLabel: string;
    readonly control: string;
    /** What is printed on the control. */
    readonly label: string;
    readonly device: DeviceKind;
    readonly context: string | null;
    /** Which way it pushes an axis. */
    readonly direction: 'right' | 'left' | 'up' | 'down';
    readonly player: number;
}

/** As `sage_binding`. */
export interface NewBinding {
    action: ActionName;
    control: string;
    context?: string;
    direction?: Binding['direction'];
    kind?: 'trigger' | 'toggle' | 'value';
    edge?: 'both' | 'press' | 'release';
    threshold?: number;
    deadZone?: number;
    scale?: number;
    invertX?: boolean;
    invertY?: boolean;
    min?: number;
    max?: number;
    player?: number;
}

/** Actions, and the bindings behind them. A call throws for an unknown control, context or index. */
export interface Input {
    readonly bindings: readonly Binding[];
    readonly capturing: boolean;
    readonly pointerLocked: boolean;

    /** An action now. The player is 0 by default. */
    action(action: ActionName, player?: number): ActionState;
    /** The kind of device that the player used last. */
    device(player?: number): DeviceKind;
    /** What to press for an action on that device, such as "Space" or "WASD". */
    prompt(action: ActionName, player?: number): string;
    /** What is printed on a control, in the keyboard's layout. */
    label(control: string): string;
    /** Switching on puts a context on top of the others. */
    switchContext(context: string, on: boolean): void;
    /** False also for a context that the game lacks. */
    isContextOn(context: string): boolean;
    /** Works a control as a device would: for on-screen buttons and tests. */
    feed(control: string, value: number): void;
    /** Gives a device to a player. `gamepad` counts only for that kind. */
    assign(device: DeviceKind, gamepad: number, player: number): void;

    /** Adds a binding at the end. */
    bind(binding: NewBinding): void;
    /** Removes one, and later ones move down. */
    unbind(index: number): void;
    /** Gives a binding another control, conflicts or not. */
    rebind(index: number, control: string): void;
    /** Goes back to the game's defaults. */
    resetBindings(): void;
    /** The other bindings that `control` would fire along with this one. */
    conflicts(index: number, control: string): Binding[];
    /** The next control that the player works and that suits the binding, or null if cancelled. */
    capture(index: number): Promise<string | null>;
    /** Ends a capture, whose promise then gives null. */
    cancelCapture(): void;
    /** As JSON text. */
    exportBindings(): string;
    /** Replaces the bindings, all or nothing. Throws for damaged text or a newer format. */
    importBindings(json: string): void;
}

/** As `sage_sound_desc`, except that a volume of zero is silent. */
export interface SoundOptions {
    channel?: string;
    volume?: number;
    pitch?: number;
    fadeIn?: number;
    priority?: number;
    position?: Vec3;
    minDistance?: number;
    maxDistance?: number;
    loop?: boolean;
    whilePaused?: boolean;
}

/** One playing of a sound. */
export interface Voice {
    readonly playing: boolean;
    /** Harmless once it has ended. */
    stop(fadeSeconds?: number): void;
}

/** Where a channel can be left out, it is the master. */
export interface Mixer {
    /** False until the player's first click, tap, key or gamepad button. */
    readonly unlocked: boolean;
    /** Those used so far, the master first. */
    readonly channels: readonly string[];
    /** 1 until it is set. */
    volume(channel?: string): number;
    /** Throws unless it is from 0 to 16. */
    setVolume(volume: number, channel?: string): void;
    /** False until it is set. */
    isMuted(channel?: string): boolean;
    /** Silences a channel, and keeps its volume. */
    setMuted(muted: boolean, channel?: string): void;
    /** Plays once the file is ready. Throws for a bad option. A missing file is only logged. */
    play(path: string, options?: SoundOptions): Voice;
    /** Loops a track, fading from the last one over `fadeIn`. The same path again carries on. */
    playMusic(path: string, options?: SoundOptions): Voice;
}

/** What a save's heading holds. */
export interface SaveInfo {
    readonly slot: string;
    readonly title: string;
    readonly summary: string;
    readonly level: string;
    readonly tick: number;
    readonly savedAt: Date;
    readonly version: number;
    readonly hasPrevious: boolean;
    /** Anything but "ok" will not load: "mismatch" is a newer game's. */
    readonly status: 'ok' | ErrorCode;
}

/** What a menu shows of a save. */
export interface SaveOptions {
    title?: string;
    summary?: string;
}

/**
 * Named slots, in IndexedDB, or in memory where there is none. Frames carry the requests out, paused or not.
 * Each promise is rejected with the cause, a full quota among them.
 */
export interface Saves {
    /** Saves the world, and keeps what the slot held as its previous save. */
    save(slot: string, options?: SaveOptions): Promise<void>;
    /** Replaces the world, all or nothing. */
    load(slot: string): Promise<void>;
    /** Loads what the slot held before its last save. */
    loadPrevious(slot: string): Promise<void>;
    /** Newest first, with all that other tabs have saved so far. */
    list(): Promise<SaveInfo[]>;
    /** Deletes the previous save too. Deleting an empty slot succeeds. */
    delete(slot: string): Promise<void>;
    /** The world as JSON text, for keeping elsewhere. */
    export(options?: SaveOptions): string;
    /** As `load`, from what `export` gave. */
    import(json: string): Promise<void>;
}

/** Text kept under a key, apart from any save. The game's C code sees the same. */
export interface Settings {
    /** Null if there is none. */
    get(key: string): string | null;
    /** Null removes it. A write that fails later is a `save:failed` event. */
    set(key: string, text: string | null): void;
}

/** Recording and replay. The engine does one at a time, and throws if asked for a second. */
export interface Recording {
    readonly mode: 'idle' | 'recording' | 'replaying' | 'finished' | 'failed';
    /** A replay's steps so far, and in all. */
    readonly position: number;
    readonly length: number;
    /** The replay is of an earlier revision of the engine's rules, or of other physics, so no hash is checked. */
    readonly unverified: boolean;
    /** Recorded changes that an unverified replay could not make, as when their entity was gone. */
    readonly skipped: number;
    /** Records from now on, through changes of level. */
    start(): void;
    /** The recording so far. */
    export(): Uint8Array;
    /** Plays as frames pay for steps, checking each hash, and ends with `replay:finished` or `:failed`. */
    replay(bytes: Uint8Array): void;
    /** Ends a recording or a replay. */
    stop(): void;
}

/** What the machine can afford. It caps the effects that a level asks for. */
export type Quality = 'auto' | 'low' | 'medium' | 'high';

/** What one frame drew. */
export interface RenderStats {
    readonly drawCalls: number;
    readonly instances: number;
    readonly culled: number;
    readonly lights: number;
    readonly triangles: number;
}

/** The canvas, and how it is drawn. */
export interface Display {
    readonly canvas: HTMLCanvasElement;
    /** While true the game runs on undrawn. */
    readonly contextLost: boolean;
    /** Reading gives what "auto" chose. */
    quality: Quality;
    /** Of the last frame. */
    readonly stats: RenderStats;
    /** Draws the scene smaller: 0.25 to 1. */
    setResolutionScale(scale: number): void;
}
