import {
    type Bus,
    type Simulation,
    Handle,
    SageError,
    type Pointer,
    type Schema,
    type Teardown,
    type Vec2,
    type Vec3,
    defer,
} from '@sage-c/core/internal';
import type { EngineOptions, Frame, GameEngine, PickResult } from '../api/engine.js';
import type { Display } from '../api/services.js';
import type { Patch } from '@sage-c/core/internal';
import type { Camera, MeshSource, Scene } from '../api/scene.js';
import { SceneHandle } from '../script/scene.js';
import { Loop } from '../platform/loop.js';
import { EngineAudio } from './audio.js';
import type { Core } from './core.js';
import { EngineDebug } from './debug.js';
import { EngineInput } from './input.js';
import { EngineLevels } from './levels.js';
import { EngineMultiplayer } from './multiplayer.js';
import { OwnEvents } from './own-events.js';
import { EngineRecording } from './recording.js';
import { EngineSaves, EngineSettings } from './saves.js';
import { EngineSimulation } from './simulation.js';

export interface Parts {
    readonly display: (Display & { skipping: boolean }) | null;
    readonly speaker: { readonly unlocked: boolean } | undefined;
    readonly storage: { refresh(): Promise<void> };
    /** Frees the engine in C, unless it crashed, and then the platform. */
    release(crashed: boolean): void;
}

export class Engine extends Handle implements GameEngine {
    readonly bus: Bus;
    readonly eventBus: OwnEvents;
    readonly gameManager = { registerFrameCallback: this.registerFrameCallback.bind(this) };
    readonly simulation: Simulation;
    readonly levels: EngineLevels;
    readonly input: EngineInput;
    readonly audio: EngineAudio;
    readonly saves: EngineSaves;
    readonly settings: EngineSettings;
    readonly recording: EngineRecording;
    readonly multiplayer: EngineMultiplayer;
    readonly display: Display | null;
    readonly debug: EngineDebug | null;
    readonly schema: Schema;
    readonly #core: Core;
    readonly #parts: Parts;
    readonly #loop: Loop | undefined;
    #fault: Error | undefined;
    #disposed = false;
    #inFrame = false;

    constructor(core: Core, parts: Parts, options: EngineOptions) {
        super();
        this.#core = core;
        this.#parts = parts;
        const simulation = new EngineSimulation(core);
        this.bus = simulation.bus;
        this.eventBus = new OwnEvents(core, this.bus);
        // The game's declarations type what goes in and out of it.
        this.simulation = simulation as unknown as Simulation;
        this.levels = new EngineLevels(core, this.bus);
        this.input = new EngineInput(core, this.bus);
        this.audio = new EngineAudio(core, parts.speaker);
        this.saves = new EngineSaves(core, this.bus, () => parts.storage.refresh());
        this.settings = new EngineSettings(core);
        this.recording = new EngineRecording(core);
        this.multiplayer = new EngineMultiplayer(core, () => this.#loop?.keepUp());
        this.display = parts.display;
        this.debug = EngineDebug.create(core);
        this.schema = core.schema;
        core.native.onCrash = () => this.#endAfterCrash();
        if (!options.manual)
            this.#loop = new Loop((elapsed, drawn) => this.#loopFrame(elapsed, drawn), core.ended);
    }

    get running(): boolean {
        return !this.#disposed && this.#core.native.c.sage_engine_is_running(this.#core.engine) !== 0;
    }

    get paused(): boolean {
        return !this.#disposed && this.#core.native.c.sage_engine_is_paused(this.#core.engine) !== 0;
    }

    get disposed(): boolean {
        return this.#disposed;
    }

    get fault(): Error | null {
        const { native, engine } = this.#core;
        const at = native.closed || native.crash ? 0 : native.c.sage_engine_fault(engine);
        if (at) this.#fault ??= native.error(at);
        return this.#fault ?? native.crash ?? null;
    }

    get rewinding(): boolean {
        return !this.#disposed && this.#core.native.c.sage_engine_is_rewinding(this.#core.engine) !== 0;
    }

    get rewindLeft(): number {
        return this.#disposed ? 0 : this.#core.native.c.sage_engine_rewind_left(this.#core.engine);
    }

    get memoryInUse(): number {
        return this.#core.native.closed ? 0 : this.#core.native.c.sg_web_memory_in_use();
    }

    get camera(): Camera {
        const { native, engine } = this.#core;
        return native.result('sage_rig', (at) => native.c.sage_engine_rig(at, engine));
    }

    setCamera(camera: Patch<Camera>): void {
        const { native, engine } = this.#core;
        this.#core.check(() => {
            const rig = native.make('sage_rig', this.camera);
            native.write('sage_rig', rig, camera as Camera);
            return native.c.sage_engine_set_rig(engine, rig);
        });
    }

    createScene(): Scene {
        return SceneHandle.create(this.#core);
    }

    rebuildSimulation(scene: Scene, meshSource?: MeshSource): void {
        SceneHandle.rebuild(this.#core, scene, meshSource);
    }

    start(): void {
        this.#switch('sage_engine_start');
        this.#loop?.start();
    }

    stop(): void {
        if (this.#disposed) return;
        this.#loop?.stop();
        this.#core.callbacks.gather(() => {
            this.#switch('sage_engine_stop');
            return [];
        });
    }

    pause(): void {
        this.#switch('sage_engine_pause');
    }

    resume(): void {
        this.#switch('sage_engine_resume');
    }

    stepOnce(): void {
        this.#core.native.c.sage_engine_step_once(this.#core.engine);
    }

    setTimeScale(scale: number): void {
        const { native, engine } = this.#core;
        this.#core.check(() => native.c.sage_engine_set_time_scale(engine, scale));
    }

    setRewinding(on: boolean): void {
        this.#core.native.c.sage_engine_set_rewinding(this.#core.engine, on);
    }

    dispose(): void {
        if (this.#disposed) return;
        this.#disposed = true;
        const { callbacks, native } = this.#core;
        callbacks.clear();
        const release = (): void => {
            if (!native.crash) this.debug?.destroy();
            this.#parts.release(native.crash !== undefined);
        };
        if (this.#core.busy) defer(release);
        else release();
    }

    frame(elapsedSeconds: number): void {
        const core = this.#core;
        if (core.busy) throw new SageError('refused', 'a frame cannot start from inside a callback');
        core.callbacks.gather(() => {
            for (const prepare of core.beforeFrame) prepare();
            core.frames++;
            const errors = this.#runFrame(elapsedSeconds) ? core.frameErrors() : [];
            for (const finish of core.afterFrame) finish();
            return errors;
        });
    }

    registerFrameCallback(callback: (frame: Frame) => void): Teardown {
        return this.#addCallback(false, callback);
    }

    registerStepCallback(callback: (frame: Frame) => void): Teardown {
        return this.#addCallback(true, callback);
    }

    onError(callback: (error: Error) => void): Teardown {
        const listeners = this.#core.callbacks.errorListeners;
        const listener = (error: Error): void => callback(error);
        listeners.add(listener);
        return () => void listeners.delete(listener);
    }

    pick({ x, y }: Vec2): PickResult | undefined {
        const { native, engine } = this.#core;
        return native.scope(() => {
            const at = native.make('sage_pick');
            if (!native.c.sage_engine_pick(engine, native.make('sage_vec2', { x, y }), at)) return undefined;
            const pick = native.read('sage_pick', at);
            return { ...pick, entity: this.simulation.getEntity(pick.entity) };
        });
    }

    project({ x, y, z }: Vec3): Vec2 | undefined {
        const { native, engine } = this.#core;
        const { c } = native;
        const { width, height } = native.result('sage_display_size', (at) =>
            c.sage_engine_display_size(at, engine),
        );
        return native.scope(() => {
            const camera = native.make('sage_camera');
            const size = native.make('sage_vec2', { x: width, y: height });
            const point = native.make('sage_vec2');
            c.sage_engine_camera(camera, engine);
            const seen = c.sage_camera_project(camera, size, native.make('sage_vec3', { x, y, z }), point);
            return seen ? native.read('sage_vec2', point) : undefined;
        });
    }

    #switch(call: `sage_engine_${'start' | 'stop' | 'pause' | 'resume'}`): void {
        const { native, engine } = this.#core;
        this.#core.check(() => native.c[call](engine));
    }

    #runFrame(elapsedSeconds: number): number {
        const { native, engine } = this.#core;
        this.#inFrame = true;
        try {
            return native.c.sage_engine_frame(engine, elapsedSeconds);
        } catch (cause) {
            throw native.crashed(cause);
        } finally {
            this.#inFrame = false;
        }
    }

    #endAfterCrash(): void {
        const { callbacks, native } = this.#core;
        this.dispose();
        // Whoever runs the frames would not otherwise learn why they have ended.
        if (!this.#inFrame && callbacks.errorListeners.size) defer(() => callbacks.report(native.crash));
    }

    #loopFrame(elapsed: number, drawn: boolean): void {
        const { display } = this.#parts;
        if (display) display.skipping = !drawn;
        try {
            this.frame(elapsed);
        } catch (error) {
            this.#core.callbacks.report(error);
        }
        if (display) display.skipping = false;
        if (!this.running) this.#loop?.stop();
    }

    #addCallback(eachStep: boolean, callback: (frame: Frame) => void): Teardown {
        const { native, engine, callbacks } = this.#core;
        const connect = (handle: number): Teardown => {
            const added = native.c.sg_web_add_callback(engine, eachStep, handle);
            if (!added) throw this.#core.engineError();
            return () => native.c.sage_engine_remove_callback(engine, added);
        };
        return callbacks.add((at: Pointer) => {
            const frame = native.read('sage_frame', at);
            return callback(Object.freeze({ ...frame, number: Number(frame.number) }));
        }, connect);
    }
}
