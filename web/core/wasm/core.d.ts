/** The C core, as WebAssembly in Base64. The CMake target sage-prebuilt writes it. */
declare const module: string;
export default module;
