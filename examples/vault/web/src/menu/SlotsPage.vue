<script setup lang="ts">
import type { SaveInfo } from '@sage-c/runtime';
import { useSage } from '@sage-c/vue';
import { computed, ref, shallowRef } from 'vue';
import { useNotices } from '../notices.js';

// "quick" is the slot that the game's own quick save writes.
const SLOTS = { '1': 'Slot 1', '2': 'Slot 2', '3': 'Slot 3', quick: 'Quick save' };

const { saving } = defineProps<{ saving: boolean }>();
const engine = useSage();
const notices = useNotices();
const saves = shallowRef<SaveInfo[]>([]);
/** What has been asked for once, and loses a save if asked for again. */
const doubted = ref<{ slot: string; verb: string } | null>(null);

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

function isConfirmed(slot: string, verb: string): boolean {
    const again = doubted.value?.slot === slot && doubted.value.verb === verb;
    doubted.value = again ? null : { slot, verb };
    return again;
}

async function remove(slot: string): Promise<void> {
    if (!isConfirmed(slot, 'delete')) return;
    document.getElementById(`slot-${slot}`)?.focus();
    await engine.saves.delete(slot);
    await list();
}

async function choose(slot: string, isFull: boolean): Promise<void> {
    if (!saving) {
        if (!isFull) return notices.tell('Nothing is saved there');
        await engine.saves.load(slot);
        return engine.resume();
    }
    if (isFull && !isConfirmed(slot, 'overwrite')) return;
    const crystals = engine.simulation.getEntity('player', 'Player')?.get('satchel')?.crystals;
    await engine.saves.save(slot, { summary: crystals === 1 ? '1 crystal' : `${crystals} crystals` });
    await list();
}

list().catch(notices.fail);
</script>

<template>
    <div v-for="{ slot, name, save } in rows" :key="slot" class="slot" @focusout="doubted = null">
        <button :id="`slot-${slot}`" class="row" @click="choose(slot, !!save).catch(notices.fail)">
            <span class="name">{{ name }}</span>
            <em v-if="doubted?.slot === slot">Again to {{ doubted.verb }}</em>
            <em v-else-if="save && save.status !== 'ok'">Cannot be loaded</em>
            <span v-else-if="save" class="save">
                <b>{{ save.level }}</b> <template v-if="save.summary">· {{ save.summary }}</template>
                <time :datetime="save.savedAt.toISOString()">{{ when.format(save.savedAt) }}</time>
            </span>
            <span v-else class="caption">Empty</span>
        </button>
        <button
            v-if="save"
            class="row delete"
            :aria-label="`Delete ${name}`"
            @click="remove(slot).catch(notices.fail)"
        >
            ×
        </button>
    </div>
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
.delete {
    width: auto;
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
