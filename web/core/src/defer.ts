/** For the engine's own work, which a step may start, where `queueMicrotask` is refused. */
export function defer(task: () => void): void {
    void Promise.resolve().then(task);
}
