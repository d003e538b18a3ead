<script setup lang="ts">
const { color = 'teal' } = defineProps<{
    label: string;
    value: number;
    max: number;
    color?: 'teal' | 'coral';
}>();
</script>

<template>
    <div class="meter" role="meter" :aria-label="label" :aria-valuenow="value" :aria-valuemax="max">
        <div :style="{ width: `${(100 * value) / max}%`, color: `var(--${color})` }" />
    </div>
</template>

<style scoped>
.meter {
    height: 0.6rem;
    border-radius: 1rem;
    background: rgb(255 244 226 / 15%);
}
.meter div {
    height: 100%;
    border-radius: inherit;
    background: currentColor;
    box-shadow: 0 0 0.6rem -0.1rem currentColor;
    transition: width 0.2s;
}
</style>
