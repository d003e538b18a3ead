<!-- The stick is wherever a finger lands on the left half, so its ring only shows where to begin. -->
<script setup lang="ts">
import { useSageAction } from '@sage-c/vue';
import TouchButton from './TouchButton.vue';

defineEmits<{ menu: [] }>();
const move = useSageAction('move');
</script>

<template>
    <div class="layer" @contextmenu.prevent>
        <div class="round stick">
            <div class="round knob" :style="{ translate: `${move.x * 50}% ${move.y * -50}%` }">Move</div>
        </div>
        <!-- While another finger is down, a tap gives no click. -->
        <button class="round menu" @click="$emit('menu')" @touchend.prevent="$emit('menu')">Menu</button>
        <TouchButton class="round rewind" control="TouchButton2">Rewind</TouchButton>
        <TouchButton class="round jump" control="TouchButton1">Jump</TouchButton>
    </div>
</template>

<style scoped>
.round {
    position: absolute;
    display: grid;
    place-items: center;
    width: var(--size);
    height: var(--size);
    border: 1px solid var(--teal);
    border-radius: 50%;
    background: var(--glass);
    --size: max(64px, 4.5rem);
}
button {
    pointer-events: auto;
    touch-action: none;
}
.stick {
    bottom: 1.5rem;
    left: 1.5rem;
    background: rgb(20 18 43 / 30%);
    --size: max(120px, 8.5rem);
}
.knob {
    --size: max(56px, 4rem);
}
.jump {
    right: 1.5rem;
    bottom: 1.5rem;
    --size: max(84px, 6rem);
}
.rewind {
    right: 8.25rem;
    bottom: 1.5rem;
}
.menu {
    top: 6rem;
    right: 1.25rem;
    --size: max(52px, 3.75rem);
}
@media (max-width: 500px) {
    .menu {
        top: 11rem;
    }
}
</style>
