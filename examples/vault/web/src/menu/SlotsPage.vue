<script setup lang="ts">
import type { SaveInfo } from '@sage-c/runtime';
import { useSage } from '@sage-c/vue';
import { computed, nextTick, onBeforeUnmount, shallowRef } from 'vue';
import { useNotices } from '../notices.js';

// "quick" is the slot that the game's own quick save writes.
const SLOTS = { '1': 'Slot 1', '2': 'Slot 2', '3': 'Slot 3', quick: 'Quick save' };

type Verb = 'Delete' | 'Overwrite';

const { saving } = defineProps<{ saving: boolean }>();
const engine = useSage();
const notices = useNotices();
const saves = shallowRef<SaveInfo[]>([]);
/** What would lose a save, and waits for the player's answer. */
const question = shallowRef<{ verb: Verb; save: SaveInfo } | null>(null);

const rows = computed(() =>
    Object.entries(SLOTS).map(([slot, name]) => ({
        slot,
        name,
        save: saves.value.find((each) => each.slot === slot),
    })),
);
const when = new Intl.DateTimeFormat(undefined, { dateStyle: 'medium', timeStyle: 'short' });

async function list(): Promise<void> {
    saves.value = await engine.saves.list();
}

async function focus(id: string): Promise<void> {
    await nextTick();
    document.getElementById(id)?.focus();
}

async function dismiss(slot: string): Promise<void> {
    question.value = null;
    await focus(`slot-${slot}`);
}

/** Asks first, unless the slot is empty or still holds the save that the player `agreed` to lose. */
async function change(slot: string, verb: Verb, agreed?: SaveInfo): Promise<void> {
    await list(); // another tab may have saved since
    const save = saves.value.find((each) => each.slot === slot);
    if (save && JSON.stringify(save) !== JSON.stringify(agreed)) {
        question.value = { verb, save };
        return focus('keep');
    }
    await dismiss(slot);
    const crystals = engine.simulation.getEntity('player', 'Player')?.get('satchel')?.crystals;
    const summary = crystals === 1 ? '1 crystal' : `${crystals} crystals`;
    await (verb === 'Delete' ? engine.saves.delete(slot) : engine.saves.save(slot, { summary }));
    await list();
}

async function load(slot: string): Promise<void> {
    await list();
    if (!saves.value.some((each) => each.slot === slot)) return notices.tell('Nothing is saved there');
    await engine.saves.load(slot);
    engine.resume();
}

const refresh = (): void => void list().catch(notices.fail);
refresh();
addEventListener('focus', refresh);
onBeforeUnmount(() => removeEventListener('focus', refresh));
</script>

<template>
    <template v-for="{ slot, name, save } in rows" :key="slot">
        <div class="slot">
            <button
                :id="`slot-${slot}`"
                class="row"
                @click="(saving ? change(slot, 'Overwrite') : load(slot)).catch(notices.fail)"
            >
                <span class="name">{{ name }}</span>
                <em v-if="save && save.status !== 'ok'">Cannot be loaded</em>
                <span v-else-if="save" class="save">
                    <b>{{ save.level }}</b> <template v-if="save.summary">· {{ save.summary }}</template>
                    <time :datetime="save.savedAt.toISOString()">{{ when.format(save.savedAt) }}</time>
                </span>
                <span v-else class="caption">Empty</span>
            </button>
            <button
                v-if="save"
                class="row short"
                :aria-label="`Delete ${name}`"
                @click="change(slot, 'Delete').catch(notices.fail)"
            >
                ×
            </button>
        </div>
        <div
            v-if="question?.save.slot === slot"
            class="slot"
            role="alertdialog"
            :aria-label="`${question.verb} ${name}?`"
        >
            <em class="question">{{ question.verb }} {{ name }}?</em>
            <button id="keep" class="row short" @click="dismiss(slot)">Keep</button>
            <button class="row short" @click="change(slot, question.verb, question.save).catch(notices.fail)">
                {{ question.verb }}
            </button>
        </div>
    </template>
</template>

<style scoped>
.row {
    min-height: 3.75rem;
    margin-bottom: 0.4rem;
    border: 1px solid var(--edge);
}
.slot {
    display: flex;
    gap: 0.4rem;
}
.short {
    flex: none;
    width: auto;
}
.question {
    flex: 1;
    align-self: center;
    padding-left: 1rem;
}
.name {
    flex: none;
}
.save {
    font-size: 1rem;
    text-align: right;
    overflow-wrap: anywhere;
}
b {
    color: var(--gold);
    text-transform: capitalize;
}
time {
    display: block;
    font-size: 0.8rem;
    color: var(--mist);
}
em {
    color: var(--coral);
}
</style>
