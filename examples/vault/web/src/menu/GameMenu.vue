<!-- The title screen and the pause menu. -->
<script setup lang="ts">
import { useSage, useSageInput } from '@sage-c/vue';
import { onBeforeUnmount, onMounted, ref, useTemplateRef, watch } from 'vue';
import { restart, useFate } from '../player.js';
import GameLogo from '../screens/GameLogo.vue';
import ControlsPage from './ControlsPage.vue';
import { useNavigation } from './navigation.js';
import SettingsPage from './SettingsPage.vue';
import SlotsPage from './SlotsPage.vue';
import TouchHelp from './TouchHelp.vue';

defineProps<{ title: boolean }>();

const engine = useSage();
const fate = useFate();
const { device } = useSageInput();
const page = ref<'Save' | 'Load' | 'Controls' | 'Settings' | null>(null);

const { focusFirst, onClick, onKeydown, onPointermove } = useNavigation(useTemplateRef('menu'));
onMounted(focusFirst);
watch(page, focusFirst, { flush: 'post' });
onBeforeUnmount(() => engine.display?.canvas.focus());
</script>

<template>
    <div
        class="layer shade"
        :class="{ title, mouse: device !== 'touch' }"
        @click.capture="onClick"
        @keydown="onKeydown"
        @pointermove="onPointermove"
        @mousedown.self.prevent
    >
        <section ref="menu" role="dialog" :aria-label="page ?? (title ? 'Vault' : 'Paused')">
            <template v-if="page">
                <h2>{{ page }}</h2>
                <ControlsPage v-if="page === 'Controls'" />
                <SettingsPage v-else-if="page === 'Settings'" />
                <SlotsPage v-else :saving="page === 'Save'" />
                <button class="row back" @click="page = null">Back</button>
            </template>
            <template v-else>
                <template v-if="title">
                    <GameLogo />
                    <p class="motto">Gather the crystals. Open the way. Get out.</p>
                    <button class="row" @click="engine.resume()">Play</button>
                </template>
                <template v-else>
                    <h2>Paused</h2>
                    <button class="row" @click="engine.resume()">Resume</button>
                    <button class="row" @click="restart(engine)">
                        {{ fate === 'WON' ? 'Play again' : 'Restart level' }}
                    </button>
                    <button class="row" :disabled="fate !== 'PLAYING'" @click="page = 'Save'">Save</button>
                </template>
                <button class="row" @click="page = 'Load'">Load</button>
                <button class="row" @click="page = 'Controls'">Controls</button>
                <button class="row" @click="page = 'Settings'">Settings</button>
                <TouchHelp v-if="title && device === 'touch'" />
            </template>
        </section>
    </div>
</template>

<style scoped>
.shade {
    display: flex;
    align-items: center;
    justify-content: center;
    padding: 1rem;
    background: rgb(20 18 43 / 50%);
}
/* A mouse button must reach the canvas to be bound. */
.mouse:has(.awaiting) {
    pointer-events: none;
}
.back {
    pointer-events: auto;
}
/* It stays in reach on a page that scrolls. */
@media (any-pointer: coarse) {
    .back {
        position: sticky;
        bottom: -1.25rem;
        background-color: var(--ink);
    }
}
section {
    width: 27rem;
    max-height: 100%;
    padding: 1.5rem 1.25rem 1.25rem;
    border: 1px solid var(--edge);
    border-radius: 1rem;
    background: rgb(20 18 43 / 92%);
    box-shadow: 0 1rem 3rem rgb(0 0 0 / 40%);
    overflow-y: auto;
}
.title {
    justify-content: start;
    padding-left: 5vw;
    background: linear-gradient(90deg, rgb(20 18 43 / 94%) 22rem, transparent 50rem);
}
.title section {
    border: 0;
    background: none;
    box-shadow: none;
}
h2 {
    margin-bottom: 1rem;
    text-align: center;
}
.motto {
    margin: 0.5rem 0 2rem;
    text-align: center;
    color: var(--gold);
}
@media (any-pointer: coarse) and (max-height: 500px) {
    .shade,
    section {
        padding-block: 0.4rem;
    }
    .back {
        bottom: -0.4rem;
    }
    h2,
    .motto {
        margin-block: 0 0.3rem;
    }
    h2 {
        font-size: 1.6rem;
    }
}
@media (max-width: 500px) {
    .title {
        padding-left: 1rem;
    }
}
</style>
