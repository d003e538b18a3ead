// A game's save migrations, as the list of its app.
import {
    checkKeys,
    messageOf,
    SageError,
    show,
    strict,
    type Native,
    type Pointer,
} from '@sage-c/core/internal';
import type { Migration, SavedEntity, SaveRules } from '../api/game.js';

type Scalar = number | boolean | string;

/** SAGE_MAX_STATE_SIZE. */
const MOST_TEXT_BYTES = 65536;

function typeOf(native: Native, value: unknown): Pointer {
    if (typeof value === 'number') return native.address('sage_type_of_double');
    if (typeof value === 'boolean') return native.address('sage_type_of_bool');
    if (typeof value === 'string') return native.address('sage_type_of_string');
    throw new SageError(
        'invalid',
        `a migration reads and writes numbers, flags and text, not ${show(value)}`,
    );
}

class RunningMigration implements Migration {
    constructor(
        private readonly native: Native,
        /** NULL once it has run. */
        public at: Pointer,
    ) {}

    renameClass(from: string, to: string): void {
        this.#call(this.native.c.sage_migration_rename_class, from, to);
    }

    rename(className: string | null, from: string, to: string): void {
        this.#call(this.native.c.sage_migration_rename, className, from, to);
    }

    remove(className: string | null, path: string): void {
        this.#call(this.native.c.sage_migration_remove, className, path);
    }

    renameLevel(from: string, to: string): void {
        this.#call(this.native.c.sage_migration_rename_level, from, to);
    }

    renameTag(from: string, to: string): void {
        this.#call(this.native.c.sage_migration_rename_tag, from, to);
    }

    renameEvent(from: string, to: string): void {
        this.#call(this.native.c.sage_migration_rename_event, from, to);
    }

    forEach(className: string | null, visit: (entity: SavedEntity) => void): void {
        const { native } = this;
        const { c, memory } = native;
        const entity: SavedEntity = {
            get: <Value extends Scalar>(path: string, otherwise: Value) =>
                native.scope((): Scalar => {
                    const size =
                        typeof otherwise === 'string'
                            ? MOST_TEXT_BYTES
                            : typeof otherwise === 'number'
                              ? 8
                              : 1;
                    const at = memory.temporary(size);
                    if (
                        !c.sage_migration_get(
                            this.#open,
                            native.text(path),
                            typeOf(native, otherwise),
                            at,
                            size,
                        )
                    )
                        return otherwise;
                    if (typeof otherwise === 'string') return memory.string(at);
                    return size === 8 ? memory.view.getFloat64(at, true) : memory.view.getUint8(at) !== 0;
                }) as never,
            set: (path, value) =>
                native.scope(() => {
                    const at = typeof value === 'string' ? native.text(value) : memory.temporary(8);
                    if (typeof value === 'number') memory.view.setFloat64(at, value, true);
                    if (value === true) memory.view.setUint8(at, 1);
                    c.sage_migration_set(this.#open, native.text(path), typeOf(native, value), at);
                }),
            despawn: () => c.sage_migration_despawn(this.#open),
        };
        while (this.#call(c.sage_migration_next, className)) visit(entity);
    }

    get #open(): Pointer {
        if (!this.at) throw new SageError('refused', 'the migration has ended, so it cannot be async');
        return this.at;
    }

    #call<T>(call: (...pointers: Pointer[]) => T, ...texts: (string | null)[]): T {
        const { native } = this;
        if (texts.includes(undefined as never))
            throw new SageError('invalid', "a migration's call lacks an argument");
        return native.scope(() => call(this.#open, ...texts.map((text) => native.text(text))));
    }
}
strict(RunningMigration);

/** The items of a list of `sage_save_migration`. */
export function migrationsOf(native: Native, rules: SaveRules): { to: number; run: Pointer }[] {
    checkKeys(rules, ['version', 'migrations'], 'the option `saves`');
    return (rules.migrations ?? []).map((step) => {
        checkKeys(step, ['to', 'run'], 'a migration');
        const run = (at: Pointer): void => {
            const migration = new RunningMigration(native, at);
            try {
                if ((step.run(migration) as unknown) instanceof Promise)
                    throw new Error('a migration cannot be async');
            } catch (error) {
                if (native.crash) throw native.crash;
                // With no arguments to fill in, the format only needs its signs doubled.
                const message = native.fit('sage_error', 'message', messageOf(error)).replaceAll('%', '%%');
                native.scope(() => native.c.sage_migration_fail(at, native.text(message), 0));
            }
            migration.at = 0;
        };
        return { to: step.to, run: native.functionPointer(run, false, 2) };
    });
}
