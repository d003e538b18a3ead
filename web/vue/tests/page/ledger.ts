// Counts what the page holds, by standing between it and the browser.
const listeners: { target: EventTarget; type: string; listener: unknown; signal?: AbortSignal }[] = [];
const frames = new Set<number>();
const observers = new Set<ResizeObserver>();
const contexts: WeakRef<WebGL2RenderingContext>[] = [];
const memories: WeakRef<WebAssembly.Memory>[] = [];

type Method = (...parameters: never[]) => unknown;

function after<Owner extends object, Name extends keyof Owner>(
    owner: Owner,
    name: Name,
    note: (self: never, parameters: never, result: never) => void,
): void {
    owner[name] = new Proxy(owner[name] as Method, {
        apply(method, self, parameters) {
            const result: unknown = Reflect.apply(method, self, parameters);
            note(self as never, parameters as never, result as never);
            return result;
        },
    }) as Owner[Name];
}

type Listening = [type: string, listener: unknown, options?: AddEventListenerOptions];
after(
    EventTarget.prototype,
    'addEventListener',
    (self: EventTarget | undefined, [type, listener, options]: Listening) => {
        const target = self ?? window;
        if (target === window || target === document)
            listeners.push({ target, type, listener, signal: options?.signal });
    },
);
after(EventTarget.prototype, 'removeEventListener', (_: never, [type, listener]: Listening) => {
    const index = listeners.findIndex((each) => each.type === type && each.listener === listener);
    if (index >= 0) listeners.splice(index, 1);
});
after(ResizeObserver.prototype, 'observe', (self: ResizeObserver) => observers.add(self));
after(ResizeObserver.prototype, 'disconnect', (self: ResizeObserver) => observers.delete(self));
after(HTMLCanvasElement.prototype, 'getContext', (_: never, __: never, context: unknown) => {
    if (context instanceof WebGL2RenderingContext) contexts.push(new WeakRef(context));
});
after(
    WebAssembly,
    'instantiate',
    (_: never, __: never, result: Promise<WebAssembly.Instance | { instance: WebAssembly.Instance }>) => {
        void result.then((made) => {
            const { memory } = ('instance' in made ? made.instance : made).exports;
            memories.push(new WeakRef(memory as WebAssembly.Memory));
        });
    },
);
after(window, 'cancelAnimationFrame', (_: never, [id]: [number]) => frames.delete(id));
const request = requestAnimationFrame;
window.requestAnimationFrame = (callback) => {
    const id = request((time) => {
        frames.delete(id);
        callback(time);
    });
    frames.add(id);
    return id;
};

export function held(): Record<'listeners' | 'loops' | 'observers' | 'contexts' | 'memories', number> {
    // A removed listener would keep its engine alive from here.
    listeners.splice(0, Infinity, ...listeners.filter((each) => !each.signal?.aborted));
    return {
        listeners: listeners.length,
        loops: frames.size,
        observers: observers.size,
        contexts: contexts.filter((each) => each.deref()?.isContextLost() === false).length,
        memories: memories.filter((each) => each.deref()).length,
    };
}
