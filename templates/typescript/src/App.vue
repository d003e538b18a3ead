<script setup lang="ts">
import { SageCanvas, SageInspector } from '@sage-c/vue';
import { ref } from 'vue';
import { classes, options } from './game';
import GameHud from './GameHud.vue';

// Under `npm run dev`, F2 opens the inspector.
const { DEV } = import.meta.env;
const inspecting = ref(false);
</script>

<template>
    <SageCanvas :game="classes" :options>
        <GameHud />
        <SageInspector v-if="DEV" v-model:open="inspecting" />
    </SageCanvas>
</template>
