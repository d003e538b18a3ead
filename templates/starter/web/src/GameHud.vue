<script setup lang="ts">
import { useSage, useSageState } from '@sage-c/vue';

// Follows the C struct Score on the entity whose id is "player".
const score = useSageState('player', 'score');
const { levels } = useSage();
</script>

<template>
    <div v-if="score" class="hud">
        <p class="count">Coins {{ score.coins }} / {{ score.total }}</p>
        <p>{{ score.seconds.toFixed(1) }} s</p>
        <h1 v-if="score.won">You win!</h1>
        <footer>
            WASD moves, Space jumps, Enter
            <button @mousedown.prevent @click="levels.activate('level.yaml')">starts again</button>
        </footer>
    </div>
</template>

<style scoped>
.hud {
    position: absolute;
    inset: 18px 24px;
    color: white;
    font-family: system-ui, sans-serif;
    text-shadow: 0 1px 4px #000a;
    pointer-events: none;
}
p {
    margin: 0 0 6px;
}
.count {
    font-size: 26px;
}
h1 {
    position: absolute;
    inset: 25% 0 auto;
    margin: 0;
    font-size: 48px;
    text-align: center;
}
footer {
    position: absolute;
    bottom: 0;
}
button {
    all: unset;
    text-decoration: underline;
    cursor: pointer;
    pointer-events: auto;
}
</style>
