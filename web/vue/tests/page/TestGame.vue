<script setup lang="ts">
import type { EngineOptions, Game, GameEngine } from '@sage-c/runtime';
import { SageCanvas, SageInspector } from '../../src/index.js';
import WalkerLine from './WalkerLine.vue';

const { options = {} } = defineProps<{ game: Game; options?: EngineOptions; inspecting: boolean }>();
defineEmits<{ ready: [GameEngine]; error: [Error] }>();
const edition = 'first edition';
</script>

<template>
    <SageCanvas
        :game
        :options
        :title="edition"
        @ready="$emit('ready', $event)"
        @error="$emit('error', $event)"
    >
        <WalkerLine />
        <SageInspector v-if="inspecting" style="position: fixed; width: 440px" />
        <template #loading="{ progress }"><progress :value="progress" /></template>
        <template #error="{ error, retry }">
            <button style="position: relative" @click="retry">{{ error.message }}</button>
        </template>
    </SageCanvas>
</template>
