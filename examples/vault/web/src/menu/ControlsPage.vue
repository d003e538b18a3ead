<script setup lang="ts">
import type { Binding } from '@sage-c/runtime';
import { useSage, useSageInput } from '@sage-c/vue';
import { computed } from 'vue';
import { useNotices } from '../notices.js';
import { keepBindings } from '../settings.js';
import TouchHelp from './TouchHelp.vue';

const WAYS = { up: 'forward', down: 'back', left: 'left', right: 'right' };

const engine = useSage();
const notices = useNotices();
const { device, bindings, rebinding, rebind, reset } = useSageInput();

// A touch screen's controls are fixed, so it shows the keyboard's.
const rows = computed(() => {
    const shown = device.value === 'gamepad' ? 'gamepad' : 'keyboard';
    return bindings.value.filter(
        (each) => each.context === 'play' && each.device === shown && each.action !== 'look',
    );
});

function nameOf({ action, actionLabel, device, direction }: Binding): string {
    const isAxis = engine.schema.events.get(`action:${action}`)?.action?.kind === 'two_axis';
    return isAxis && device === 'keyboard' ? `${actionLabel} ${WAYS[direction]}` : actionLabel;
}

async function choose(binding: Binding): Promise<void> {
    const row = document.activeElement as HTMLElement | null;
    const { outcome, conflicts } = await rebind(binding);
    if (!rebinding.value) row?.focus();
    if (outcome !== 'changed') return;
    if (conflicts[0]) notices.tell(`${nameOf(conflicts[0])} is now on ${binding.label}`);
    keepBindings(engine);
}

function restoreDefaults(): void {
    reset();
    keepBindings(engine);
}
</script>

<template>
    <TouchHelp v-if="device === 'touch'" />
    <button
        v-for="binding in rows"
        :key="binding.index"
        class="row"
        @click="choose(binding).catch(notices.fail)"
    >
        {{ nameOf(binding) }}
        <em v-if="rebinding?.index === binding.index" class="awaiting">Press a control</em>
        <kbd v-else>{{ binding.label }}</kbd>
    </button>
    <button class="row" @click="restoreDefaults">Reset to defaults</button>
</template>

<style scoped>
.row {
    min-height: max(2.25rem, var(--finger));
    padding-block: 0;
    font-size: 1rem;
}
em {
    color: var(--gold);
}
</style>
