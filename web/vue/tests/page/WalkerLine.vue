<script setup lang="ts">
import { onUnmounted, ref } from 'vue';
import { useSage, useSageEvent, useSageState } from '../../src/index.js';

const engine = useSage();
const legs = useSageState('walker', 'legs');
const node = useSageState('walker', 'node');
const starts = ref(0);
useSageEvent('game:started', () => starts.value++);
// This throws if the engine is disposed of too early.
onUnmounted(() => engine.fault ?? engine.input.action('jump'));
</script>

<template>
    <output style="position: relative"
        >starts {{ starts }}, jumps {{ legs?.jumps }}, x {{ node?.position.x }}</output
    >
</template>
