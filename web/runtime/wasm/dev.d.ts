/** Emscripten's factory for dev.wasm, the engine with hot reload. The CMake target sage-prebuilt writes both. */
declare const create: (settings: object) => Promise<unknown>;
export default create;
