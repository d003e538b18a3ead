<!-- Names the controls of whichever device the player last touched. -->
<script setup lang="ts">
import type { ActionName } from '@sage-c/runtime';
import { useSage, useSageInput } from '@sage-c/vue';

defineProps<{ actions: ActionName[] }>();
const { schema } = useSage();
const { prompt } = useSageInput();
</script>

<template>
    <ul>
        <li v-for="action in actions" :key="action">
            <kbd>{{ prompt(action) }}</kbd>
            {{ schema.events.get(`action:${action}`)?.action?.label }}
        </li>
    </ul>
</template>

<style scoped>
ul {
    display: flex;
    flex-wrap: wrap;
    justify-content: center;
    gap: 0.5rem 1.5rem;
    padding: 0;
}
li {
    display: flex;
    align-items: center;
    gap: 0.5rem;
}
</style>
