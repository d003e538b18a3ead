<!-- The backquote key shows and hides the inspector. -->
<script setup lang="ts">
import { SageInspector, useSage } from '@sage-c/vue';
import { onBeforeUnmount } from 'vue';

const open = defineModel<boolean>({ required: true });
const engine = useSage();

function onKeydown(event: KeyboardEvent): void {
    if (event.code !== 'Backquote' || event.repeat || engine.input.capturing || !engine.debug) return;
    event.preventDefault();
    open.value = !open.value;
    if (open.value) document.exitPointerLock();
}
addEventListener('keydown', onKeydown);
onBeforeUnmount(() => removeEventListener('keydown', onKeydown));
</script>

<template>
    <SageInspector v-if="open" />
</template>
