/** From Base64. A module that is part of the script needs no download, so no call has to wait for it. */
export function compileEmbedded(text: string): WebAssembly.Module {
    const binary = atob(text);
    const bytes = new Uint8Array(binary.length);
    for (let i = 0; i < bytes.length; i++) bytes[i] = binary.charCodeAt(i);
    return new WebAssembly.Module(bytes);
}
