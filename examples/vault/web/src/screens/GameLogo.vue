<template>
    <header>
        <img src="../crystal.svg" alt="" />
        <h1>Vault</h1>
    </header>
</template>

<style scoped>
header {
    text-align: center;
}
img {
    height: 4rem;
    filter: drop-shadow(0 0 1rem var(--teal));
}
h1 {
    font: 4.25rem / 1.1 var(--display);
    letter-spacing: 0.2em;
    text-indent: 0.2em;
    text-transform: uppercase;
    text-shadow: 0 0.06em 0 var(--ink);
}
</style>
