// Stands for the build's declarations, so that the types check without building the game.
declare module '@games/soak' {
    const game: import('@sage-c/runtime').Game;
    export default game;
}
