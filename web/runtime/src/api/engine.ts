import type {
    EngineEventMap,
    EventsMatching,
    EventSubscription,
    EventType,
    GameEvent,
    LogLevel,
} from '@sage-c/core/internal';
import type { Entity, EventBus, Schema, Simulation, Teardown, Vec2, Vec3 } from '@sage-c/core/internal';
import type { Debug } from './debug.js';
import type { Patch } from '@sage-c/core/internal';
import type { Camera, MeshSource, Scene } from './scene.js';
import type { Multiplayer } from './multiplayer.js';
import type { Display, Input, Levels, Mixer, Quality, Recording, Saves, Settings } from './services.js';

/** The default export of the folder that `sage_add_game` builds. */
export interface Game {
    readonly name: string;
    readonly wasm: URL;
    /** In bytes. A server that compresses the file does not tell. */
    readonly wasmSize: number;
    /** Physics, which is downloaded only if the game uses it. */
    readonly joltWasm: URL;
    /** Each file of the game's asset folder, by path. */
    readonly assets: Readonly<Record<string, URL>>;
    /** Emscripten's factory. */
    readonly create: (settings: object) => Promise<unknown>;
}

/** What `createGameEngine` takes. Every option may be left out. */
export interface EngineOptions {
    /** The bytes of the game's `game.wasm` and `jolt.wasm`, to use in place of downloading them. */
    wasm?: BufferSource | WebAssembly.Module;
    joltWasm?: BufferSource;
    /** A folder to fetch every asset from, or a function that reads one, in place of the game's own list. */
    assets?: string | URL | ((path: string) => Promise<Uint8Array>);
    /** Aborting rejects the creation with its reason, and leaves nothing behind. */
    signal?: AbortSignal;
    /** From 0 to 1, as the game's code downloads. */
    onProgress?: (fraction: number) => void;

    /** No loop runs, and you call `frame`. */
    manual?: boolean;
    /** Pauses while the tab is hidden. Without this, time only stands still. */
    pauseWhenHidden?: boolean;
    quality?: Quality;
    resolutionScale?: number;
    /** Caps the device's pixel ratio; 2 by default. */
    maxPixelRatio?: number;
    /** The IndexedDB database for saves; "sage:" and the game's name by default. */
    database?: string;

    seed?: bigint | number;
    checkDeterminism?: boolean;
    /** "warning" by default. */
    logLevel?: LogLevel;
    /** The console by default. */
    onLog?: (level: LogLevel, message: string) => void;
}

/** What a frame's time came to, as `sage_frame`. */
export interface Frame {
    readonly number: number;
    /** Seconds since the last frame, and since the start. */
    readonly elapsed: number;
    readonly seconds: number;
    readonly steps: number;
    readonly fraction: number;
    readonly droppedSeconds: number;
}

/** What `GameEngine.pick` found. */
export interface PickResult {
    /** Undefined for the scene itself. */
    readonly entity: Entity | undefined;
    readonly point: Vec3;
    readonly normal: Vec3;
    readonly distance: number;
}

/** A view of the bus that hears only the engine's own events, such as those of levels, assets, triggers and pausing. */
export interface EngineEventBus {
    /** As `EventBus.on`. Throws for a subscription that matches none of them. */
    subscribe<S extends EventSubscription>(
        subscription: S,
        callback: (event: EventsMatching<S> & GameEvent<keyof EngineEventMap & EventType>) => void,
    ): Teardown;
}

/** A running game. A refused call throws a `SageError`. Reactive frameworks leave it unproxied. */
export interface GameEngine<Sim = Simulation> {
    readonly bus: EventBus;
    readonly eventBus: EngineEventBus;
    /** Where the original SAGE has `registerFrameCallback`. */
    readonly gameManager: Pick<GameEngine, 'registerFrameCallback'>;
    readonly simulation: Sim;
    readonly levels: Levels;
    readonly input: Input;
    readonly audio: Mixer;
    readonly saves: Saves;
    readonly settings: Settings;
    readonly recording: Recording;
    readonly multiplayer: Multiplayer;
    /** Null when headless. */
    readonly display: Display | null;
    /** Null if the game was built without the debug tools. */
    readonly debug: Debug | null;
    readonly schema: Schema;

    readonly running: boolean;
    readonly paused: boolean;
    readonly disposed: boolean;
    /** The first failure that the game cannot go on from: its first level, a replay, a divergence, a crash. */
    readonly fault: Error | null;
    readonly rewinding: boolean;
    /** Seconds of history left. */
    readonly rewindLeft: number;
    /** Bytes that the game has allocated and not freed. */
    readonly memoryInUse: number;

    /** Starts the loop, and the first time loads the game's first level. */
    start(): void;
    /** Ends the loop, after delivering the events that wait. */
    stop(): void;
    /** No step runs until `resume`. Events, loading, frame callbacks and drawing go on. */
    pause(): void;
    /** Harmless when not paused. */
    resume(): void;
    /** Lets the next frame run one step while paused. */
    stepOnce(): void;
    /** Multiplies the time that steps are paid from. Throws if it is negative or not finite. */
    setTimeScale(scale: number): void;
    /** While on, each step's time takes the world one step back, as far as its history reaches. */
    setRewinding(on: boolean): void;
    /** Frees everything. Harmless twice. From inside a callback it takes effect when the frame ends. */
    dispose(): void;

    /** Runs one frame. Then throws an `AggregateError` if any handler, callback or level failed. */
    frame(elapsedSeconds: number): void;
    /** Runs once a frame, after the steps and before drawing, also while paused. */
    registerFrameCallback(callback: (frame: Frame) => void): Teardown;
    /** Runs after each step. */
    registerStepCallback(callback: (frame: Frame) => void): Teardown;
    /** Hears what the loop's frames throw, and failures in the background. With none they go to the console. */
    onError(callback: (error: Error) => void): Teardown;

    /** How the camera is placed now. */
    readonly camera: Camera;
    /** Changes the given parts of it. That never changes the simulation. */
    setCamera(camera: Patch<Camera>): void;
    /** An empty one, for `rebuildSimulation`. */
    createScene(): Scene;
    /** Replaces the simulation with a new world of this scene, by default with the scene's own meshes. On failure the old one stays. */
    rebuildSimulation(scene: Scene, meshSource?: MeshSource): void;

    /** What is drawn at a point of the canvas, in CSS pixels. */
    pick(point: Vec2): PickResult | undefined;
    /** Where a point of the world is on the canvas. Undefined behind the camera. */
    project(world: Vec3): Vec2 | undefined;
}
