/** The same engine with the rooms of a match server. The CMake target sage-prebuilt writes it. */
declare const engine: unknown;
export default engine;
