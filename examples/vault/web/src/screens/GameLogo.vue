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
    font: min(4.25rem, 14vw) / 1.1 var(--display);
    letter-spacing: 0.2em;
    text-indent: 0.2em;
    text-transform: uppercase;
    text-shadow: 0 0.06em 0 var(--ink);
}
@media (any-pointer: coarse) and (max-height: 500px) {
    img {
        display: none;
    }
    h1 {
        font-size: 3rem;
    }
}
</style>
