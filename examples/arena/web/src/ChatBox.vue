<!-- The latest lines of chat, and a field for the next. Enter opens it and sends it, and Escape drops it. -->
<script setup lang="ts">
import { useSage, useSageInput } from '@sage-c/vue';
import { onScopeDispose, ref, useTemplateRef } from 'vue';

const SHOWN_LINES = 5;
// CHAT_SIZE, less the terminator.
const MAX_BYTES = 127;

const { bus, multiplayer } = useSage();
const { device } = useSageInput();
const field = useTemplateRef('field');
const draft = ref('');
const lines = ref<{ id: number; name: string; text: string; color: string }[]>([]);

// Confirmed, so that everybody sees the same lines in the same order.
onScopeDispose(
    multiplayer.onConfirmed('chat:said', ({ payload: { name, text, color } }) => {
        const id = (lines.value.at(-1)?.id ?? 0) + 1;
        const line = { id, name, text, color: `#${color.toString(16).padStart(6, '0')}` };
        lines.value = [...lines.value, line].slice(-SHOWN_LINES);
    }),
);

function close(): void {
    draft.value = '';
    field.value?.blur();
}

// A line that cannot be sent stays in the field, with the cause.
function send(): void {
    try {
        if (new TextEncoder().encode(draft.value).length > MAX_BYTES) throw new Error('That is too long.');
        if (draft.value) bus.emit('chat:say', { text: draft.value });
        close();
    } catch (error) {
        field.value?.setCustomValidity((error as Error).message);
        field.value?.reportValidity();
    }
}

function open(event: KeyboardEvent): void {
    if (event.key !== 'Enter' || event.repeat || (event.target as Element).matches('input, button')) return;
    event.preventDefault();
    field.value?.focus();
}
addEventListener('keydown', open);
onScopeDispose(() => removeEventListener('keydown', open));
</script>

<template>
    <section :class="device">
        <div role="log">
            <p v-for="{ id, name, text, color } in lines" :key="id">
                <bdi :style="{ color }">{{ name }}</bdi> <bdi>{{ text }}</bdi>
            </p>
        </div>
        <input
            ref="field"
            v-model.trim="draft"
            aria-label="Chat"
            placeholder="Chat"
            enterkeyhint="send"
            autocomplete="off"
            :maxlength="MAX_BYTES"
            @input="field?.setCustomValidity('')"
            @keydown.enter="$event.isComposing || $event.repeat || send()"
            @keydown.esc="close"
        />
    </section>
</template>

<style scoped>
section {
    position: absolute;
    bottom: 44px;
    left: 12px;
    display: flex;
    flex-direction: column;
    width: min(420px, 100% - 140px);
    font-size: 15px;
    pointer-events: none;
}
/* Out of the way of the thumb that steers. */
section.touch {
    top: 76px;
    bottom: auto;
    flex-direction: column-reverse;
}
p {
    margin: 3px 8px;
    overflow: hidden;
    overflow-wrap: anywhere;
    text-shadow: 0 1px 3px black;
}
bdi:first-child {
    font-weight: bold;
}
input {
    box-sizing: border-box;
    width: 4.5rem;
    padding: 6px 8px;
    border: 0;
    border-radius: 8px;
    background: #0b1020d9;
    color: inherit;
    font: inherit;
    pointer-events: auto;
}
input:focus {
    width: 100%;
}
</style>
