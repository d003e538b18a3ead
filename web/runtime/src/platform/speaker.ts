import { SageError, type Native, type Pointer, type Records } from '@sage-c/core/internal';

type Mix = Records['sage_voice_mix'];

// Of the glide to a new gain, which would click if it jumped.
const GLIDE_SECONDS = 0.01;

interface Clip {
    buffer?: AudioBuffer;
    failure?: SageError;
}

class Voice {
    ended = false;
    readonly #source: AudioBufferSourceNode;
    readonly #gain: GainNode;
    readonly #panner: PannerNode | undefined;
    #level: number;

    constructor(context: AudioContext, buffer: AudioBuffer, mix: Mix, offset = 0) {
        this.#level = mix.paused ? 0 : mix.gain;
        this.#source = new AudioBufferSourceNode(context, { buffer });
        this.#gain = new GainNode(context, { gain: this.#level });
        // The engine has applied distance.
        if (mix.positional) this.#panner = new PannerNode(context, { rolloffFactor: 0 });
        (this.#panner ? this.#source.connect(this.#panner) : this.#source).connect(this.#gain);
        this.#gain.connect(context.destination);
        this.#source.onended = () => {
            this.ended = true;
            this.#gain.disconnect();
        };
        this.update(mix);
        this.#source.start(0, offset);
    }

    update({ gain, pitch, direction, loop, paused }: Mix): void {
        this.#source.loop = loop;
        this.#source.playbackRate.value = paused ? 0 : pitch;
        this.#glide(paused ? 0 : gain);
        if (!this.#panner) return;
        this.#panner.positionX.value = direction.x;
        this.#panner.positionY.value = direction.y;
        this.#panner.positionZ.value = direction.z;
    }

    stop(): void {
        this.#glide(0);
        this.#source.stop(this.#source.context.currentTime + 5 * GLIDE_SECONDS);
    }

    #glide(level: number): void {
        if (level !== this.#level)
            this.#gain.gain.setTargetAtTime(level, this.#gain.context.currentTime, GLIDE_SECONDS);
        this.#level = level;
    }
}

/** A one-shot from before the first gesture. It runs on unheard, so that they do not all sound at once after it. */
class Unheard {
    #played = 0;
    #since = performance.now();

    constructor(readonly buffer: AudioBuffer) {}

    /** Returns the seconds played. */
    advance({ pitch, paused }: Mix): number {
        const now = performance.now();
        if (!paused) this.#played += (pitch * (now - this.#since)) / 1000;
        this.#since = now;
        return this.#played;
    }
}

/** The platform's `sage_audio_service`, over Web Audio. The browser decodes. */
export class Speaker {
    readonly #native: Native;
    readonly #clips = new Map<number, Clip>();
    readonly #voices = new Map<number, Voice>();
    readonly #unheard = new Map<number, Unheard>();
    #last = 0;
    #made: AudioContext | undefined;
    #gestured = navigator.userActivation?.hasBeenActive ?? false;

    constructor(native: Native, signal: AbortSignal) {
        this.#native = native;
        const gesture = (): void => {
            this.#gestured = true;
            this.#followPage();
        };
        for (const type of ['keydown', 'pointerdown', 'pointerup'])
            addEventListener(type, gesture, { signal, capture: true });
        document.addEventListener('visibilitychange', () => this.#followPage(), { signal });
        signal.addEventListener('abort', () => void this.#made?.close());
        native.provide({
            sg_js_clip_load: (_: Pointer, bytes: Pointer, size: number) => this.#load(bytes, size),
            sg_js_clip_poll: (_: Pointer, clip: number, ready: Pointer, error: Pointer) =>
                this.#poll(clip, ready, error),
            sg_js_clip_unload: (_: Pointer, clip: number) => this.#clips.delete(clip),
            sg_js_voice_start: (_: Pointer, clip: number, mix: Pointer) => this.#start(clip, mix),
            sg_js_voice_update: (_: Pointer, voice: number, mix: Pointer) => this.#update(voice, mix),
            sg_js_voice_stop: (_: Pointer, voice: number) => {
                this.#voices.get(voice)?.stop();
                this.#voices.delete(voice);
                this.#unheard.delete(voice);
            },
        });
    }

    get unlocked(): boolean {
        return this.#gestured;
    }

    /** A gamepad sends a page no events, though a browser may count its buttons as a gesture. */
    tryUnlock(): void {
        if (this.#gestured) return;
        this.#gestured = navigator.userActivation?.hasBeenActive || this.#made?.state === 'running';
        this.#followPage();
    }

    // A silent game never opens the device.
    get #context(): AudioContext {
        return (this.#made ??= new AudioContext());
    }

    #followPage(): void {
        const change = document.hidden ? this.#made?.suspend() : this.#made?.resume();
        change?.catch(() => undefined); // closed meanwhile
    }

    #load(bytes: Pointer, size: number): number {
        const clip: Clip = {};
        const { buffer } = this.#native.memory.copy(bytes, size);
        const decode = async (): Promise<AudioBuffer> => this.#context.decodeAudioData(buffer);
        decode().then(
            (decoded) => (clip.buffer = decoded),
            (cause) => (clip.failure = new SageError('corrupt', 'this browser cannot decode it', { cause })),
        );
        this.#clips.set(++this.#last, clip);
        return this.#last;
    }

    #poll(handle: number, ready: Pointer, error: Pointer): number {
        const { buffer, failure } = this.#clips.get(handle) as Clip;
        this.#native.memory.view.setUint8(ready, Number(buffer !== undefined));
        return failure ? this.#native.fail(error, failure) : 0;
    }

    #start(clip: number, at: Pointer): number {
        const buffer = this.#clips.get(clip)?.buffer;
        const mix = this.#native.read('sage_voice_mix', at);
        const handle = ++this.#last;
        if (buffer && (mix.loop || this.#gestured))
            this.#voices.set(handle, new Voice(this.#context, buffer, mix));
        else if (buffer) this.#unheard.set(handle, new Unheard(buffer));
        return handle;
    }

    #update(handle: number, at: Pointer): boolean {
        const mix = this.#native.read('sage_voice_mix', at);
        const unheard = this.#unheard.get(handle);
        if (unheard) {
            const played = unheard.advance(mix);
            if (played >= unheard.buffer.duration) return false;
            if (!this.#gestured) return true;
            this.#unheard.delete(handle);
            this.#voices.set(handle, new Voice(this.#context, unheard.buffer, mix, played));
        }
        const voice = this.#voices.get(handle);
        voice?.update(mix);
        return voice !== undefined && !voice.ended;
    }
}
