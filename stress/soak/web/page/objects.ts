// Counts the WebGL and Web Audio objects that are alive, by standing between the page and the browser.
type Methods = Record<string, (...given: unknown[]) => unknown>;

function after(
    owner: object,
    name: string,
    note: (self: object, first: unknown, result: unknown) => void,
): void {
    const methods = owner as Methods;
    methods[name] = new Proxy(methods[name]!, {
        apply(method, self: object, given: unknown[]) {
            const result: unknown = Reflect.apply(method, self, given);
            note(self, given[0], result);
            return result;
        },
    });
}

const gl = new Set<unknown>();
for (const name of Object.keys(WebGL2RenderingContext.prototype)) {
    if (/^(create|fenceSync)/.test(name))
        after(WebGL2RenderingContext.prototype, name, (_, __, made) => gl.add(made));
    if (name.startsWith('delete'))
        after(WebGL2RenderingContext.prototype, name, (_, gone) => gl.delete(gone));
}

// Nothing deletes these: they have gone once they are collected.
let audio: WeakRef<object>[] = [];
export let voicesStarted = 0;
after(AudioNode.prototype, 'connect', (node) => audio.push(new WeakRef(node)));
after(AudioBufferSourceNode.prototype, 'start', () => voicesStarted++);
after(BaseAudioContext.prototype, 'decodeAudioData', (_, __, decoded) => {
    void (decoded as Promise<AudioBuffer>).then((buffer) => audio.push(new WeakRef(buffer)));
});

export function countObjects(): { glObjects: number; audioObjects: number } {
    audio = audio.filter((each) => each.deref());
    return { glObjects: gl.size, audioObjects: audio.length };
}
