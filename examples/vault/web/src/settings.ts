// The game reads "bindings", "music" and "effects" back when it starts: see src/settings.c.
import type { GameEngine, Quality } from '@sage-c/runtime';

export const QUALITIES = ['low', 'medium', 'high'] as const;
export const CHANNELS = { music: 'Music', effects: 'Effects' } as const;

export function keepBindings({ input, settings }: GameEngine): void {
    settings.set('bindings', input.exportBindings());
}

export function setVolume({ audio, settings }: GameEngine, channel: string, volume: number): void {
    audio.setVolume(volume, channel);
    settings.set(channel, String(volume));
}

export function setQuality({ display, settings }: GameEngine, quality: Quality): void {
    if (display) display.quality = quality;
    settings.set('quality', quality);
}

export function restoreQuality({ display, settings }: GameEngine): void {
    const quality = QUALITIES.find((each) => each === settings.get('quality'));
    if (display && quality) display.quality = quality;
}
