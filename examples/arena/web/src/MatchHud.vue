<!-- The score, the players' names and the state of the connection. -->
<script setup lang="ts">
import { useSage, useSageInput, useSageState, useSageValue } from '@sage-c/vue';
import { computed, onScopeDispose, ref } from 'vue';

const engine = useSage();
const { multiplayer, simulation } = engine;
const match = useSageState('match', 'referee');
const playing = useSageValue(() => multiplayer.connection?.state === 'playing');
const lost = useSageValue(() => multiplayer.connection?.reason !== 'none');
const { device } = useSageInput();
const ping = useSageValue(() => Math.round((multiplayer.connection?.roundTrip ?? 0) * 1000));
const rollbacks = useSageValue(() => multiplayer.connection?.rollbacks);

const labels = useSageValue(() =>
    simulation.query<'Player'>({ className: 'Player' }).flatMap((player) => {
        const node = player.get('node');
        const at = node && engine.project({ ...node.position, y: node.position.y + 2 });
        return at
            ? [{ id: player.id, name: player.get('named')?.name, translate: `${at.x}px ${at.y}px` }]
            : [];
    }),
);

const clock = computed(() => {
    const seconds = Math.ceil((match.value?.ticks_left ?? 0) / 60);
    return `${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, '0')}`;
});

const headline = computed(() => {
    if (!playing.value || !match.value) return lost.value ? 'Reconnecting' : 'Connecting';
    const { phase, red, blue } = match.value;
    const outcome = red === blue ? 'A draw' : red > blue ? 'Red wins' : 'Blue wins';
    return { WARM_UP: 'Waiting for an opponent', PLAYING: '', CHEERING: 'Goal!', FINISHED: outcome }[phase];
});

// The server has agreed on this tick, so the result is final.
const result = ref('');
onScopeDispose(
    multiplayer.onConfirmedTick((tick, hash) => {
        const now = simulation.getEntity('match', 'Match')?.get('referee');
        if (now?.ended_at === tick)
            result.value = `result ${now.red}:${now.blue} at tick ${tick} with hash ${hash}`;
    }),
);
</script>

<template>
    <div class="hud">
        <span v-for="{ id, name, translate } in labels" :key="id" class="name" :style="{ translate }">{{
            name
        }}</span>
        <header>
            <b class="red" aria-label="Red">{{ match?.red }}</b>
            <time>{{ clock }}</time>
            <b class="blue" aria-label="Blue">{{ match?.blue }}</b>
        </header>
        <h1>{{ headline }}</h1>
        <footer>
            <output>{{ result }}</output>
            <div>
                {{
                    device === 'touch' ? 'Drag on the left to move' : 'WASD moves, Space dashes, Enter chats'
                }}
                · ping {{ ping }} ms · {{ rollbacks }} rollbacks
            </div>
        </footer>
    </div>
</template>

<style scoped>
.hud {
    position: absolute;
    inset: 0;
    display: grid;
    grid-template-rows: auto 1fr auto;
    justify-items: center;
    padding: 12px;
    overflow: hidden;
    text-align: center;
    text-shadow: 0 1px 3px black;
    pointer-events: none;
}
.name {
    position: absolute;
    top: 0;
    left: 0;
    transform: translate(-50%, -50%);
    font-size: 14px;
}
header {
    display: grid;
    grid-template-columns: 64px 108px 64px;
    align-items: center;
    padding: 6px;
    border-radius: 14px;
    background: #0b1020d9;
    font-size: 22px;
}
b {
    border-radius: 10px;
    font-size: 30px;
    line-height: 44px;
}
.red {
    background: #ff5a4e;
}
.blue {
    background: #3fa2ff;
}
h1 {
    margin-top: 16vh;
    font-size: min(44px, 6vw);
}
footer {
    color: #c9d3f2;
    font-size: 14px;
}
</style>
