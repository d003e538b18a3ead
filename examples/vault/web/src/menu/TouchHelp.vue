<template>
    <p>Drag on the left to move, and on the right to look.</p>
</template>

<style scoped>
p {
    margin-block: 0.5rem;
    padding-inline: 1rem;
    color: var(--teal);
}
</style>
