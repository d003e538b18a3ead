const STORE = 'items';

function open(name: string): Promise<IDBDatabase> {
    return new Promise((resolve, reject) => {
        const request = indexedDB.open(name, 1);
        request.onupgradeneeded = () => request.result.createObjectStore(STORE);
        request.onsuccess = () => resolve(request.result);
        request.onerror = () => reject(request.error ?? new Error('it did not open'));
    });
}

function finished(transaction: IDBTransaction): Promise<void> {
    return new Promise((resolve, reject) => {
        transaction.oncomplete = () => resolve();
        transaction.onabort = () => reject(transaction.error ?? new Error('the transaction was aborted'));
    });
}

export const isQuotaError = (cause: unknown): boolean =>
    cause instanceof DOMException && cause.name === 'QuotaExceededError';

/** One IndexedDB store. A browser may close the connection at any time, so it is opened whenever needed. */
export class Database {
    #connection: Promise<IDBDatabase> | undefined;
    #closed = false;

    constructor(private readonly name: string) {}

    /** Runs `work` in a transaction, and gives its result once that has committed. */
    async transact<T>(mode: IDBTransactionMode, work: (store: IDBObjectStore) => T): Promise<T> {
        try {
            return await this.#attempt(mode, work);
        } catch (cause) {
            if (isQuotaError(cause)) throw cause;
            // Some browsers tell of a lost connection only by failing. A failed transaction changed nothing.
            return this.#attempt(mode, work);
        }
    }

    /** The transactions under way still finish. */
    close(): void {
        this.#closed = true;
        this.#drop(this.#connection);
    }

    async #attempt<T>(mode: IDBTransactionMode, work: (store: IDBObjectStore) => T): Promise<T> {
        const connection = (this.#connection ??= open(this.name));
        try {
            const database = await connection;
            database.onversionchange = database.onclose = () => this.#drop(connection);
            const transaction = database.transaction(STORE, mode, { durability: 'strict' });
            const result = work(transaction.objectStore(STORE));
            await finished(transaction);
            return result;
        } catch (cause) {
            this.#drop(connection);
            throw cause;
        } finally {
            if (this.#closed) this.#drop(connection);
        }
    }

    #drop(connection: Promise<IDBDatabase> | undefined): void {
        if (this.#connection === connection) this.#connection = undefined;
        connection?.then(
            (database) => database.close(),
            () => undefined, // it never opened
        );
    }
}
