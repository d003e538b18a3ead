// A WebAssembly table holds only WebAssembly functions. So a JavaScript one goes through a module that imports
// it and exports it again.

const I32 = 0x7f;
const modules = new Map<string, WebAssembly.Module>();

function compile(parameters: number, returns: boolean): WebAssembly.Module {
    const section = (id: number, ...bytes: number[]): number[] => [id, bytes.length, ...bytes];
    const types = (count: number): number[] => [count, ...Array<number>(count).fill(I32)];
    const name = [1, 'f'.charCodeAt(0)];
    return new WebAssembly.Module(
        new Uint8Array([
            ...[0, 0x61, 0x73, 0x6d, 1, 0, 0, 0],
            ...section(1, 1, 0x60, ...types(parameters), ...types(Number(returns))),
            ...section(2, 1, ...name, ...name, 0, 0),
            ...section(7, 1, ...name, 0, 0),
        ]),
    );
}

export function wrapFunction(
    callback: (...values: never[]) => unknown,
    parameters: number,
    returns: boolean,
): unknown {
    const signature = `${parameters} ${returns}`;
    let module = modules.get(signature);
    if (!module) modules.set(signature, (module = compile(parameters, returns)));
    return new WebAssembly.Instance(module, { f: { f: callback } }).exports.f;
}
