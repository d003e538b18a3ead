<script setup lang="ts">
import {
    useSage,
    useSageEntities,
    useSageInput,
    useSageLevel,
    useSageState,
    useSageValue,
} from '@sage-c/vue';
import { computed } from 'vue';
import { restart, useFate } from '../player.js';
import ActionPrompts from './ActionPrompts.vue';
import MeterBar from './MeterBar.vue';
import ScreenTint from './ScreenTint.vue';
import TouchControls from './TouchControls.vue';

const GOALS = {
    WEIGH_PLATE: 'Push the crate onto the plate',
    FIND_CRYSTALS: 'Gather every crystal',
    REACH_EXIT: 'Step through the portal',
};

/** `quiet` leaves only the gauges, for when a menu is open. */
defineProps<{ quiet: boolean }>();
defineEmits<{ menu: [] }>();

const engine = useSage();
const shield = useSageState('player', 'shield');
const health = useSageState('player', 'health');
const satchel = useSageState('player', 'satchel');
const quest = useSageState('player', 'quest');
const fate = useFate();
const crystalsLeft = useSageEntities({ className: 'Crystal' });
const rewinding = useSageValue((engine) => engine.rewinding);
const { current: level } = useSageLevel();
const { device } = useSageInput();

const found = computed(() => satchel.value?.crystals ?? 0);
const total = computed(() => found.value + crystalsLeft.value.length);
</script>

<template>
    <div v-if="shield && health && quest" class="layer hud">
        <ScreenTint :vitality="shield.charge + health.hp" :rewinding />

        <div class="panel vitals">
            <span class="caption">Shield</span>
            <MeterBar label="Shield" :value="shield.charge" :max="shield.max" />
            <span class="caption">Health</span>
            <MeterBar label="Health" :value="health.hp" :max="health.max" color="coral" />
        </div>
        <div class="panel crystals" role="img" :aria-label="`${found} of ${total} crystals`">
            <img v-for="n in total" :key="n" src="../crystal.svg" alt="" :class="{ found: n <= found }" />
        </div>

        <template v-if="!quiet && !rewinding">
            <template v-if="fate === 'PLAYING'">
                <div class="panel goal">
                    <p class="caption">{{ level }}</p>
                    <p>{{ GOALS[quest.goal] }}</p>
                </div>
                <ActionPrompts
                    v-if="device !== 'touch'"
                    class="help"
                    :actions="['move', 'jump', 'rewind', 'pause']"
                />
            </template>
            <div v-else class="ending" :class="{ won: fate === 'WON' }">
                <h2>{{ fate === 'WON' ? 'You escaped the vault' : 'The vault keeps you' }}</h2>
                <ActionPrompts v-if="device !== 'touch'" :actions="['restart', 'rewind']" />
                <button v-else class="again" @click="restart(engine)">Play again</button>
            </div>
        </template>

        <TouchControls v-if="!quiet && device === 'touch'" @menu="$emit('menu')" />
    </div>
</template>

<style scoped>
.hud {
    pointer-events: none;
    text-shadow: 0 1px 2px var(--ink);
}
.hud > * {
    position: absolute;
}
.panel {
    top: 1.25rem;
    padding: 0.6rem 1rem;
    border: 1px solid var(--edge);
    border-radius: 0.75rem;
    background: var(--glass);
}
.vitals {
    left: 1.25rem;
    display: grid;
    grid-template-columns: auto min(10rem, 22vw);
    align-items: center;
    gap: 0.3rem 0.9rem;
}
.crystals {
    right: 1.25rem;
    display: flex;
    gap: 0.55rem;
}
.crystals img {
    height: 2.4rem;
    opacity: 0.3;
    filter: grayscale(1);
    scale: 0.8;
    transition: 0.4s cubic-bezier(0.3, 2.5, 0.6, 1);
}
.crystals .found {
    opacity: 1;
    filter: drop-shadow(0 0 0.35rem var(--teal));
    scale: 1;
}
.goal {
    left: 50%;
    padding: 0.45rem 1.5rem;
    font-size: 1.15rem;
    text-align: center;
    white-space: nowrap;
    translate: -50%;
}
.goal .caption {
    color: var(--gold);
}
.help {
    inset: auto 0 1.25rem;
}
.ending {
    inset: 22% 0 auto;
    display: grid;
    gap: 1rem;
    padding: 1.75rem;
    text-align: center;
    background: linear-gradient(90deg, transparent, var(--glass) 25% 75%, transparent);
}
.ending h2 {
    font-size: min(3rem, 8vw);
    color: var(--coral);
}
.won h2 {
    color: var(--teal);
}
.again {
    justify-self: center;
    padding: 0.75rem 2rem;
    border: 1px solid var(--teal);
    border-radius: 2rem;
    font-size: 1.15rem;
    background: var(--glass);
    pointer-events: auto;
}
@media (max-aspect-ratio: 4 / 3), (any-pointer: coarse) and (max-width: 780px) {
    .goal {
        top: 6rem;
    }
}
@media (max-width: 500px) {
    .crystals {
        gap: 0.25rem;
        padding-inline: 0.6rem;
    }
    .crystals img {
        height: 1.6rem;
    }
}
</style>
