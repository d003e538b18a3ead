import { collect, Handle, type Native, type Pointer } from '@sage-c/core/internal';
import type { Mixer, SoundOptions, Voice } from '../api/services.js';
import type { Core } from './core.js';

// In a descriptor zero means the default, and a negative volume silence.
const SILENT = -1;

export class EngineAudio extends Handle implements Mixer {
    readonly #native: Native;
    readonly #at: Pointer;
    readonly #speaker: { readonly unlocked: boolean } | undefined;

    constructor(core: Core, speaker?: { readonly unlocked: boolean }) {
        super();
        this.#native = core.native;
        this.#at = core.native.c.sage_engine_audio(core.engine);
        this.#speaker = speaker;
    }

    get unlocked(): boolean {
        return this.#speaker?.unlocked ?? false;
    }

    get channels(): string[] {
        const { c, memory } = this.#native;
        return collect((index) => c.sage_audio_channel_at(this.#at, index)).map((at) => memory.string(at));
    }

    volume(channel?: string): number {
        const { c, memory } = this.#native;
        return memory.scope(() => c.sage_audio_volume(this.#at, memory.text(channel)));
    }

    setVolume(volume: number, channel?: string): void {
        this.#check(({ c, memory }) => c.sage_audio_set_volume(this.#at, memory.text(channel), volume));
    }

    isMuted(channel?: string): boolean {
        const { c, memory } = this.#native;
        return memory.scope(() => c.sage_audio_is_muted(this.#at, memory.text(channel))) !== 0;
    }

    setMuted(muted: boolean, channel?: string): void {
        this.#check(({ c, memory }) => c.sage_audio_set_muted(this.#at, memory.text(channel), muted));
    }

    play(path: string, options: SoundOptions = {}): Voice {
        return this.#start('sage_audio_play', path, options);
    }

    playMusic(path: string, options: SoundOptions = {}): Voice {
        return this.#start('sage_audio_play_music', path, options);
    }

    #start(play: 'sage_audio_play' | 'sage_audio_play_music', path: string, options: SoundOptions): Voice {
        const native = this.#native;
        const audio = this.#at;
        const volume = options.volume === 0 ? SILENT : options.volume;
        const place = options.position ? 'at_position' : 'everywhere';
        let voice = 0n;
        this.#check(({ c }) => {
            voice = c[play](audio, native.make('sage_sound_desc', { ...options, path, volume, place }));
            return voice === 0n;
        });
        return {
            get playing() {
                return !native.closed && native.c.sage_audio_is_playing(audio, voice) !== 0;
            },
            stop: (fadeSeconds = 0) => {
                if (!native.closed) this.#check(({ c }) => c.sage_audio_stop(audio, voice, fadeSeconds));
            },
        };
    }

    #check(fails: (native: Native) => number | boolean): void {
        const native = this.#native;
        if (native.scope(() => fails(native))) throw native.error(native.c.sage_audio_error(this.#at));
    }
}
