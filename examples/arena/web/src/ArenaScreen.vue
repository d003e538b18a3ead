<!-- The form that joins a match, and then the match. -->
<script setup lang="ts">
import { useSage, useSageValue } from '@sage-c/vue';
import { reactive, ref } from 'vue';
import ChatBox from './ChatBox.vue';
import DashButton from './DashButton.vue';
import MatchHud from './MatchHud.vue';

const { multiplayer } = useSage();
const state = useSageValue(() => multiplayer.connection?.state);
const dropMessage = useSageValue(() => multiplayer.connection?.message);
const mistake = ref('');

// In a match the tab's history keeps the form, so that a reload joins again. The engine keeps the seat.
const kept = history.state as object | null;

const query = new URLSearchParams(location.search);
const form = reactive({
    server: query.get('server') ?? `ws://${location.hostname}:7243`,
    room: query.get('room') ?? '',
    name: 'Player',
    token: '',
    ...kept,
});

function join(): void {
    const { server, room, name, token } = form;
    mistake.value = '';
    try {
        multiplayer.disconnect();
        multiplayer.connect(server, { room, name, token, inputDelay: 1, timeoutSeconds: 20 });
        history.replaceState({ ...form }, '');
    } catch (error) {
        mistake.value = (error as Error).message;
    }
}

function leave(): void {
    multiplayer.disconnect();
    history.replaceState(null, '');
}

if (kept) join();
</script>

<template>
    <template v-if="state && state !== 'closed'">
        <MatchHud />
        <ChatBox />
        <DashButton />
        <!-- While another finger is down, a tap gives no click. -->
        <button class="leave" @click="leave" @touchend.prevent="leave">Leave</button>
    </template>
    <form v-else @submit.prevent="join">
        <h1>Arena</h1>
        <label>Name <input v-model.trim="form.name" /></label>
        <label>Server <input v-model.trim="form.server" required /></label>
        <label>Room <input v-model.trim="form.room" placeholder="optional" /></label>
        <label>Token <input v-model.trim="form.token" placeholder="optional" /></label>
        <button>Join</button>
        <p v-if="mistake || dropMessage" role="alert">{{ mistake || dropMessage }}</p>
    </form>
</template>

<style scoped>
form {
    position: absolute;
    inset: 0;
    display: grid;
    gap: 0.6rem;
    width: min(19rem, 80vw);
    height: fit-content;
    margin: auto;
    padding: 1.25rem;
    border-radius: 1rem;
    background: #0b1020e6;
}
h1,
p {
    margin: 0;
    text-align: center;
}
p {
    color: #ffb4ad;
}
label {
    display: grid;
    grid-template-columns: 4rem minmax(0, 1fr);
    align-items: center;
}
input,
form button,
.leave {
    padding: 0.4rem 0.6rem;
    border: 0;
    border-radius: 0.5rem;
    background: #27304a;
    color: inherit;
    font: inherit;
}
form button {
    background: #2f8f57;
    font-weight: bold;
    cursor: pointer;
}
.leave {
    position: absolute;
    top: 12px;
    right: 12px;
    min-height: 44px;
    background: #0b1020d9;
    font-size: 14px;
    cursor: pointer;
}
@media (max-width: 420px) {
    .leave {
        top: 76px;
    }
}
</style>
