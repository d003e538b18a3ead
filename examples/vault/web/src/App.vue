<script setup lang="ts">
import game from '@games/vault';
import type { EngineOptions } from '@sage-c/runtime';
import { SageCanvas } from '@sage-c/vue';
import { provideNotices } from './notices.js';
import ErrorScreen from './screens/ErrorScreen.vue';
import GameScreen from './screens/GameScreen.vue';
import LoadingScreen from './screens/LoadingScreen.vue';

// ?scale=0.5 draws the scene smaller, as the desktop's --scale does.
const scale = new URLSearchParams(location.search).get('scale');
const options: EngineOptions = scale ? { resolutionScale: Number(scale) } : {};
const notices = provideNotices();
</script>

<template>
    <SageCanvas :game :options @error="notices.fail">
        <GameScreen />
        <template #loading="{ progress }"><LoadingScreen :progress /></template>
        <template #error="{ error, retry }"
            ><ErrorScreen :error @retry="(notices.clear(), retry())"
        /></template>
    </SageCanvas>
</template>
