// Finds the edited form of what a game gave `createGameEngine`, by where its modules export it.
import { LOADED_MODULES, type HeldEdits } from '@sage-c/core/internal';

/** An export, or with two keys one of its members, or with none the whole module. */
interface Place {
    readonly file: string;
    readonly address: string;
    readonly keys: readonly string[];
}

type Members = Record<string, unknown>;

const load = (address: string): Promise<Members> => import(/* @vite-ignore */ address) as Promise<Members>;
const hasIdentity = (value: unknown): value is Members => Object(value) === value;
const isPlain = (value: object): boolean => Object.getPrototypeOf(value) === Object.prototype;

export class Exports {
    readonly #places = new WeakMap<object, Place>();

    /**
     * Gives `given` itself if the edits touch none of it, and undefined if a class in it is exported by no module that can
     * be imported again.
     */
    async renew(given: object[], edits: HeldEdits): Promise<object[] | undefined> {
        await this.#noteLoaded();
        let complete = true;
        let touched = false;
        const fetch = async ({ file, address, keys }: Place, old: unknown): Promise<unknown> => {
            if (!edits.stale.includes(file)) return old;
            touched = true;
            const module = await load(Object.assign(new URL(address), { search: `t=${edits.version}` }).href);
            return keys.reduce<unknown>((value, key) => (value as Members | undefined)?.[key], module);
        };
        const renew = async (value: unknown): Promise<unknown> => {
            if (!hasIdentity(value)) return value;
            const place = this.#places.get(value);
            if (place) return fetch(place, value);
            if (typeof value === 'function' && /^class\b/.test(String(value))) complete = false;
            if (Array.isArray(value)) return Promise.all(value.map(renew));
            if (!isPlain(value)) return value;
            const copy: Members = {};
            for (const [key, member] of Object.entries(value)) {
                // `{ ...options }` also gets what the edit has added to `options`.
                const from = hasIdentity(member) ? this.#places.get(member) : undefined;
                if (from?.keys[1] === key)
                    Object.assign(copy, await fetch({ ...from, keys: from.keys.slice(0, 1) }, {}));
                if (!(key in copy)) copy[key] = await renew(member);
                if (copy[key] === undefined) delete copy[key];
            }
            return copy;
        };
        const renewed = (await renew(given)) as object[];
        if (!complete || !renewed.every(hasIdentity)) return undefined;
        return touched ? renewed : given;
    }

    async #noteLoaded(): Promise<void> {
        const loaded = Reflect.get(globalThis, Symbol.for(LOADED_MODULES)) as [string, string][] | undefined;
        for (const [file, address] of loaded?.splice(0) ?? []) {
            const note = (value: unknown, keys: string[]): void => {
                if (!hasIdentity(value)) return;
                if (!this.#places.has(value)) this.#places.set(value, { file, address, keys });
                if (!keys.length || (keys.length === 1 && isPlain(value)))
                    for (const [key, member] of Object.entries(value)) note(member, [...keys, key]);
            };
            note(await load(address), []);
        }
    }
}
