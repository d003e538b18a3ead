import { messageOf, SageError, type Native, type Pointer } from '@sage-c/core/internal';
import { Database, isQuotaError } from './database.js';

interface Change {
    name: string;
    previous: string | null;
    /** Null removes both. */
    bytes: Uint8Array | null;
}

function explain(cause: unknown): SageError {
    if (isQuotaError(cause)) {
        return new SageError(
            'limit',
            "the browser's storage quota is full: delete a save, or free some space",
            { cause },
        );
    }
    return new SageError('io', `the browser's storage cannot be used (${messageOf(cause)})`, { cause });
}

function write(store: IDBObjectStore, { name, previous, bytes }: Change): void {
    if (previous && bytes) {
        const old = store.get(name);
        old.onsuccess = () => void (old.result && store.put(old.result, previous));
    }
    if (previous && !bytes) store.delete(previous);
    if (bytes) store.put(bytes, name);
    else store.delete(name);
}

/** A game's saves and settings. C reads at once, so a copy is kept in memory. Under Node that is all there is. */
class Items {
    copy = new Map<string, Uint8Array>();
    /** Why the database has never been read. The game still runs. */
    failure: SageError | undefined;
    #database: Database | undefined;
    #otherTabs: BroadcastChannel | undefined;
    #wasRead = false;

    async open(name: string, ended: AbortSignal): Promise<void> {
        if (typeof indexedDB === 'undefined') return;
        const database = (this.#database = new Database(name));
        const otherTabs = (this.#otherTabs = new BroadcastChannel(name));
        otherTabs.onmessage = () => void this.refresh();
        ended.addEventListener('abort', () => {
            this.#otherTabs = undefined;
            otherTabs.close();
            database.close();
        });
        await this.refresh();
    }

    /** If the database cannot be read, the old copy stays. */
    async refresh(): Promise<void> {
        if (!this.#database) return;
        try {
            const [names, values] = await this.#database.transact(
                'readonly',
                (store) => [store.getAllKeys(), store.getAll()] as const,
            );
            this.copy = new Map(
                names.result.map((name, i) => [name as string, values.result[i] as Uint8Array]),
            );
            this.#wasRead = true;
            this.failure = undefined;
        } catch (cause) {
            if (!this.#wasRead) this.failure = explain(cause);
        }
    }

    async change(change: Change): Promise<void> {
        if (this.failure) await this.refresh();
        if (this.failure) throw this.failure;
        try {
            if (this.#database) await this.#database.transact('readwrite', (store) => write(store, change));
        } catch (cause) {
            throw explain(cause);
        }
        const { name, previous, bytes } = change;
        const old = this.copy.get(name);
        if (previous && !bytes) this.copy.delete(previous);
        if (previous && bytes && old) this.copy.set(previous, old);
        if (bytes) this.copy.set(name, bytes);
        else this.copy.delete(name);
        this.#otherTabs?.postMessage(name);
    }
}

/** The platform's `sage_storage`. */
export async function provideStorage(
    native: Native,
    database: string,
    ended: AbortSignal,
): Promise<{ refresh(): Promise<void> }> {
    const items = new Items();
    await items.open(database, ended);
    const outcomes = new Map<number, { failure?: unknown }>();
    let lastTicket = 0;

    native.provide({
        sg_js_storage_read(_: Pointer, name: Pointer, limit: number, into: Pointer, error: Pointer): number {
            const { c, memory } = native;
            const bytes = items.copy.get(memory.string(name))?.subarray(0, limit >>> 0);
            try {
                if (!bytes) throw items.failure ?? new SageError('not_found', 'there is none');
                memory.scope(() => c.sage_write_bytes(into, memory.temporaryBytes(bytes), bytes.length));
                return 0;
            } catch (cause) {
                return native.fail(error, cause);
            }
        },
        sg_js_storage_list(_: Pointer, visit: Pointer, context: Pointer, error: Pointer): number {
            try {
                if (items.failure) throw items.failure;
                for (const name of items.copy.keys()) {
                    native.scope(() => native.c.sg_web_visit(visit, context, native.text(name)));
                }
                return 0;
            } catch (cause) {
                return native.fail(error, cause);
            }
        },
        sg_js_storage_change(_: Pointer, at: Pointer, ticketAt: Pointer): number {
            const { name, previous, bytes, size } = native.read('sage_storage_change', at);
            const ticket = ++lastTicket;
            items
                .change({ name: name!, previous, bytes: bytes ? native.memory.copy(bytes, size) : null })
                .then(
                    () => outcomes.set(ticket, {}),
                    (failure: unknown) => outcomes.set(ticket, { failure }),
                );
            native.memory.view.setUint32(ticketAt, ticket, true);
            return 0;
        },
        sg_js_storage_poll(_: Pointer, ticket: number, done: Pointer, error: Pointer): number {
            const failure = outcomes.get(ticket)?.failure;
            native.memory.view.setUint8(done, Number(outcomes.delete(ticket)));
            return failure ? native.fail(error, failure) : 0;
        },
        sg_js_storage_now: () => BigInt(Math.floor(Date.now() / 1000)),
    });
    return items;
}
