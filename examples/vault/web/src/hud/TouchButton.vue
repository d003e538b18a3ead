<!-- Holds a control down for as long as a finger is on it. -->
<script setup lang="ts">
import { useSage } from '@sage-c/vue';
import { onBeforeUnmount } from 'vue';

const { control } = defineProps<{ control: string }>();
const { input } = useSage();
const release = (): void => input.feed(control, 0);
onBeforeUnmount(release);
</script>

<template>
    <button @pointerdown.prevent="input.feed(control, 1)" @pointerup="release" @pointercancel="release">
        <slot />
    </button>
</template>

<style scoped>
button:active {
    box-shadow: inset 0 0 0 5rem rgb(79 240 224 / 40%);
}
</style>
