<script setup lang="ts">
import game from '@game';
import { SageCanvas } from '@sage-c/vue';
import GameHud from './GameHud.vue';
</script>

<template>
    <SageCanvas :game>
        <GameHud />
    </SageCanvas>
</template>
