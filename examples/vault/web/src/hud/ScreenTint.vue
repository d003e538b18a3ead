<!-- Red just after a hit, and teal while time runs back. -->
<script setup lang="ts">
import { useSageValue } from '@sage-c/vue';
import { ref, watch } from 'vue';
import MeterBar from './MeterBar.vue';

const REWIND_SECONDS = 10;

const { vitality, rewinding } = defineProps<{ vitality: number; rewinding: boolean }>();
const secondsLeft = useSageValue((engine) => (engine.rewinding ? engine.rewindLeft : 0));
const hits = ref(0);
watch(
    () => vitality,
    (now, before) => now < before && !rewinding && hits.value++,
);
</script>

<template>
    <div v-if="hits" :key="hits" class="layer hit" />
    <div v-if="rewinding" class="layer rewind">
        <h2>Rewinding</h2>
        <MeterBar label="Time left to rewind" :value="secondsLeft" :max="REWIND_SECONDS" />
    </div>
</template>

<style scoped>
.hit {
    background: radial-gradient(transparent 35%, var(--coral));
    opacity: 0;
    animation: fade 0.5s;
}
.rewind {
    display: grid;
    place-content: start center;
    gap: 0.5rem;
    padding-top: 4.5rem;
    color: var(--teal);
    background: radial-gradient(transparent 30%, rgb(79 240 224 / 40%));
}
@keyframes fade {
    from {
        opacity: 0.8;
    }
}
</style>
