<script setup lang="ts">
import { useNotices } from '../notices.js';

const { current, clear } = useNotices();
</script>

<template>
    <p v-if="current" :role="current.failure ? 'alert' : 'status'">
        {{ current.text }}
        <button v-if="current.failure" aria-label="Dismiss" @click="clear">×</button>
    </p>
</template>

<style scoped>
p {
    position: absolute;
    bottom: 4.5rem;
    left: 50%;
    display: flex;
    align-items: center;
    gap: 1rem;
    width: max-content;
    max-width: min(44rem, 90%);
    padding: 0.5rem 1.25rem;
    border: 1px solid;
    border-radius: 0.75rem;
    color: var(--gold);
    background: var(--ink);
    translate: -50%;
}
/* News must not take the touches of the controls under it. */
p[role='status'] {
    pointer-events: none;
}
p[role='alert'] {
    color: var(--coral);
}
</style>
