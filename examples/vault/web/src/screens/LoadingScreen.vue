<script setup lang="ts">
import MeterBar from '../hud/MeterBar.vue';
import GameLogo from './GameLogo.vue';

defineProps<{ progress: number }>();
</script>

<template>
    <section class="layer night">
        <GameLogo />
        <MeterBar role="progressbar" label="Loading" :value="Math.round(progress * 100)" :max="100" />
        <p class="caption">Unsealing the gate</p>
    </section>
</template>

<style scoped>
[role='progressbar'] {
    width: 18rem;
}
</style>
