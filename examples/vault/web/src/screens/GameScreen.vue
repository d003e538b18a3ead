<!-- Everything over the canvas once the engine exists. -->
<script setup lang="ts">
import { SageInspector, useSage, useSageEvent, useSageLevel, useSageValue } from '@sage-c/vue';
import { ref, watch } from 'vue';
import GameHud from '../hud/GameHud.vue';
import NoticeLine from '../hud/NoticeLine.vue';
import GameMenu from '../menu/GameMenu.vue';
import { useNotices } from '../notices.js';
import { useFate } from '../player.js';
import { restoreQuality } from '../settings.js';
import LoadingScreen from './LoadingScreen.vue';

const engine = useSage();
const notices = useNotices();
const fate = useFate();
const { current, loading, progress } = useSageLevel();

// The game turns its "menu" context on and off with the pause action, and off whenever it runs.
const inMenu = useSageValue(({ input }) => input.isContextOn('menu'));
const begun = ref(false);
const inspecting = ref(false);

function openMenu(): void {
    engine.pause();
    engine.input.switchContext('menu', true);
}

// The title is the menu, over the first level standing still.
useSageEvent('game:started', openMenu);
useSageEvent('game:resumed', () => (begun.value = true));
restoreQuality(engine);

// A browser keeps for itself the Escape that frees the pointer. Leaving the window frees it too.
// So do the inspector and a finger, which play on.
watch(
    useSageValue(({ input }) => input.pointerLocked),
    (locked) => {
        if (locked || inspecting.value || engine.input.device() === 'touch') return;
        if (fate.value === 'PLAYING' && !loading.value) openMenu();
    },
);

useSageEvent('save:*', ({ type, payload }) => {
    if (type === 'save:written') notices.tell('Saved');
    if (type === 'save:loaded') notices.tell('Loaded');
    if (type === 'save:failed') notices.fail(payload.message);
});
</script>

<template>
    <template v-if="current">
        <GameHud v-if="begun" :quiet="inMenu" @menu="openMenu" />
        <GameMenu v-if="inMenu" :title="!begun" />
        <LoadingScreen v-if="loading" :progress />
    </template>
    <NoticeLine />
    <SageInspector v-model:open="inspecting" />
</template>
