/** Vue, and frameworks like it, proxy only objects that call themselves plain. */
export class Handle {
    get [Symbol.toStringTag](): string {
        return 'SageHandle';
    }
}
