import { messageOf, SageError } from '../errors.js';
import type { Pointer } from '../native/functions.js';
import type { Native } from '../native/native.js';

const STORE = 'items';

interface Change {
    name: string;
    previous: string | null;
    /** Null removes both. */
    bytes: Uint8Array | null;
}

function explain(cause: unknown): SageError {
    if (cause instanceof DOMException && cause.name === 'QuotaExceededError') {
        return new SageError(
            'limit',
            "the browser's storage quota is full: delete a save, or free some space",
            { cause },
        );
    }
    return new SageError('io', `the browser's storage cannot be used (${messageOf(cause)})`, { cause });
}

function finished(transaction: IDBTransaction): Promise<void> {
    return new Promise((resolve, reject) => {
        transaction.oncomplete = () => resolve();
        transaction.onabort = () => reject(transaction.error ?? new Error('the transaction was aborted'));
    });
}

function openDatabase(name: string): Promise<IDBDatabase> {
    return new Promise((resolve, reject) => {
        const request = indexedDB.open(name, 1);
        request.onupgradeneeded = () => request.result.createObjectStore(STORE);
        request.onsuccess = () => resolve(request.result);
        request.onerror = () => reject(request.error ?? new Error('it did not open'));
    });
}

/** A game's saves and settings. C reads at once, so a copy is kept in memory. Under Node that is all there is. */
class Items {
    copy = new Map<string, Uint8Array>();
    /** Why the database did not open. The game still runs. */
    failure: SageError | undefined;
    #database: IDBDatabase | undefined;
    #otherTabs: BroadcastChannel | undefined;

    async open(name: string, ended: AbortSignal): Promise<void> {
        if (typeof indexedDB === 'undefined') return;
        try {
            const database = (this.#database = await openDatabase(name));
            const otherTabs = (this.#otherTabs = new BroadcastChannel(name));
            otherTabs.onmessage = () => void this.#read(database).catch(() => undefined); // the old copy stays
            database.onversionchange = () => database.close();
            ended.addEventListener('abort', () => {
                this.#otherTabs = undefined;
                otherTabs.close();
                database.close(); // after the writes under way
            });
            await this.#read(database);
        } catch (cause) {
            this.failure = explain(cause);
        }
    }

    async change(change: Change): Promise<void> {
        if (this.failure) throw this.failure;
        try {
            if (this.#database) await this.#write(this.#database, change);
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

    async #read(database: IDBDatabase): Promise<void> {
        const store = database.transaction(STORE).objectStore(STORE);
        const [names, values] = [store.getAllKeys(), store.getAll()];
        await finished(store.transaction);
        this.copy = new Map(names.result.map((name, i) => [name as string, values.result[i] as Uint8Array]));
    }

    #write(database: IDBDatabase, { name, previous, bytes }: Change): Promise<void> {
        const store = database.transaction(STORE, 'readwrite', { durability: 'strict' }).objectStore(STORE);
        if (previous && bytes) {
            const old = store.get(name);
            old.onsuccess = () => void (old.result && store.put(old.result, previous));
        }
        if (previous && !bytes) store.delete(previous);
        if (bytes) store.put(bytes, name);
        else store.delete(name);
        return finished(store.transaction);
    }
}

/** The platform's `sage_storage`. */
export async function provideStorage(native: Native, database: string, ended: AbortSignal): Promise<void> {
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
            items.change({ name, previous, bytes: bytes ? native.memory.copy(bytes, size) : null }).then(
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
}
