<!-- For a player who touches the screen. The stick is wherever a finger lands on the left half. -->
<script setup lang="ts">
import { useSage, useSageInput } from '@sage-c/vue';
import { onBeforeUnmount } from 'vue';

const { input } = useSage();
const { device } = useSageInput();
const hold = (value: number): void => input.feed('TouchButton1', value);
onBeforeUnmount(() => hold(0));
</script>

<template>
    <button
        v-show="device === 'touch'"
        @pointerdown.prevent="hold(1)"
        @pointerup="hold(0)"
        @pointercancel="hold(0)"
        @contextmenu.prevent
    >
        Dash
    </button>
</template>

<style scoped>
button {
    position: absolute;
    right: 24px;
    bottom: 48px;
    width: 84px;
    height: 84px;
    border: 1px solid #c9d3f2;
    border-radius: 50%;
    background: #0b1020d9;
    color: inherit;
    font: inherit;
    touch-action: none;
    user-select: none;
}
button:active {
    background: #2f8f57;
}
</style>
