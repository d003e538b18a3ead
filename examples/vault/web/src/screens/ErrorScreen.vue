<script setup lang="ts">
import { SageError, type ErrorCode } from '@sage-c/runtime';
import { computed } from 'vue';

const { error } = defineProps<{ error: Error }>();
defineEmits<{ retry: [] }>();

const DOWNLOAD = 'Part of the game could not be downloaded. Check your connection, then try again.';
const ADVICE: Partial<Record<ErrorCode, string>> = {
    unsupported: 'This browser cannot run the game. Turn on graphics acceleration, or try another browser.',
    not_found: 'A file that the game needs is missing.',
    io: DOWNLOAD,
    corrupt: 'A file that the game needs is damaged.',
    memory: 'The game ran out of memory. Close some tabs, then try again.',
};
const advice = computed(() => (error instanceof SageError && ADVICE[error.code]) || 'The game had to stop.');
</script>

<template>
    <section class="layer night" role="alert">
        <h2>The vault stays shut</h2>
        <p>{{ advice }}</p>
        <code>{{ error.message }}</code>
        <button autofocus @click="$emit('retry')">Try again</button>
    </section>
</template>

<style scoped>
h2 {
    color: var(--coral);
}
code {
    max-width: 40rem;
    padding: 0.75rem 1rem;
    border: 1px solid var(--edge);
    border-radius: 0.5rem;
    color: var(--mist);
    background: var(--glass);
    overflow-wrap: anywhere;
    user-select: text;
}
button {
    padding: 0.6rem 1.75rem;
    border-radius: 0.5rem;
    font-weight: 600;
    color: var(--ink);
    background: var(--teal);
}
</style>
