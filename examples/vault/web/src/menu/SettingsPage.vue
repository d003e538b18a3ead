<script setup lang="ts">
import { useSage, useSageValue } from '@sage-c/vue';
import { reactive } from 'vue';
import { CHANNELS, QUALITIES, setQuality, setVolume } from '../settings.js';

type Channel = keyof typeof CHANNELS;

const engine = useSage();
const volumes = reactive({ music: engine.audio.volume('music'), effects: engine.audio.volume('effects') });
const quality = useSageValue(({ display }) => display?.quality);

function playSample(channel: Channel): void {
    if (channel === 'effects') engine.audio.play('sounds/crystal.wav', { channel, whilePaused: true });
}

function nextQuality(): void {
    const next = QUALITIES.findIndex((each) => each === engine.display?.quality) + 1;
    setQuality(engine, QUALITIES[next] ?? QUALITIES[0]);
}
</script>

<template>
    <label v-for="(name, channel) in CHANNELS" :key="channel" class="row">
        {{ name }}
        <input
            v-model.number="volumes[channel]"
            type="range"
            min="0"
            max="1"
            step="0.1"
            @input="setVolume(engine, channel, volumes[channel])"
            @change="playSample(channel)"
        />
    </label>
    <button class="row" @click="nextQuality">
        Graphics <span>{{ quality }}</span>
    </button>
</template>

<style scoped>
input {
    width: 11rem;
    accent-color: var(--gold);
    outline: none;
}
span {
    color: var(--gold);
    text-transform: capitalize;
}
</style>
