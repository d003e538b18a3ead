<script setup lang="ts">
import { useSage, useSageEntities, useSageInput, useSageState } from '@sage-c/vue';
import { computed } from 'vue';
import { newRoomLink, useOnline } from './online';
import { Player, Score } from './player';
import { Race } from './race';

const { input, simulation } = useSage();
const { device, prompt } = useSageInput();
const { me, status } = useOnline();
const players = useSageEntities(Player);
// Each follows the fields of that class, on the entity with that id.
const race = useSageState('race', Race);
const score = useSageState(me, Score);
const rival = useSageState(() => players.value.find(({ id }) => id !== me.value), Score);

const link = location.href;
const banner = computed(() => {
    if (status.value || !race.value) return status.value;
    const { phase, seconds, winner } = race.value;
    if (phase === 'waiting') return 'Waiting for a rival';
    if (phase === 'countdown') return String(Math.ceil(-seconds));
    if (phase === 'running') return '';
    if (!winner) return 'A draw';
    return simulation.getEntity(winner)?.chosenID === me.value ? 'You win!' : 'Your rival wins';
});

function restart(): void {
    input.feed('TouchButton1', 1);
    input.feed('TouchButton1', 0);
}
</script>

<template>
    <div class="hud">
        <template v-if="race && score">
            <p v-if="rival" class="count">You {{ score.coins }} : {{ rival.coins }} Rival</p>
            <p v-else class="count">Coins {{ score.coins }} / {{ race.total }}</p>
            <p>{{ Math.max(0, race.seconds).toFixed(1) }} s</p>
        </template>
        <div v-if="banner" class="banner">
            <h1>{{ banner }}</h1>
            <p v-if="!status && race?.phase === 'waiting'">
                Send this link to a friend, or open it in another window:
                <a :href="link" target="_blank">{{ link }}</a>
            </p>
        </div>
        <nav>
            <a v-if="status === undefined" :href="newRoomLink()">Race a friend</a>
            <a v-else href="?">Play alone</a>
        </nav>
        <footer>
            <template v-if="device === 'touch'"
                >Drag on the left to move, tap on the right to jump.
            </template>
            <template v-else>{{ prompt('move') }} moves, {{ prompt('jump') }} jumps. </template>
            <button v-if="status === undefined || race?.phase === 'over'" @mousedown.prevent @click="restart">
                {{ device === 'touch' ? 'Start again' : `${prompt('restart')} starts again` }}
            </button>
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
.banner {
    position: absolute;
    inset: 22% 0 auto;
    text-align: center;
}
h1 {
    margin: 0 0 8px;
    font-size: clamp(28px, 7vw, 48px);
}
nav {
    position: absolute;
    inset: 6px 0 auto auto;
}
footer {
    position: absolute;
    bottom: 0;
}
a,
button {
    padding: 0;
    border: 0;
    background: none;
    color: inherit;
    font: inherit;
    text-shadow: inherit;
    text-decoration: underline;
    cursor: pointer;
    pointer-events: auto;
}
</style>
