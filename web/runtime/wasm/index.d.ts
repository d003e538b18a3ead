/** The whole engine, as a compiled game with nothing in its table. The CMake target sage-prebuilt writes it. */
declare const engine: unknown;
export default engine;
