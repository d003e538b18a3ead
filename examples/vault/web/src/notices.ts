import { inject, provide, shallowRef, type InjectionKey, type Ref } from 'vue';

const NEWS_MS = 4000;

export interface Notices {
    readonly current: Readonly<Ref<{ text: string; failure: boolean } | null>>;
    /** Shows a line for a few seconds. */
    readonly tell: (text: string) => void;
    /** Shows a failure's cause until it is dismissed or replaced. */
    readonly fail: (error: unknown) => void;
    readonly clear: () => void;
}

const key: InjectionKey<Notices> = Symbol('notices');

function describe(error: unknown): string {
    if (error instanceof AggregateError) return describe(error.errors[0]);
    return error instanceof Error ? error.message : String(error);
}

export function provideNotices(): Notices {
    const current = shallowRef<Notices['current']['value']>(null);
    let timer: number | undefined;

    function show(notice: typeof current.value): void {
        clearTimeout(timer);
        current.value = notice;
        if (notice && !notice.failure) timer = window.setTimeout(() => show(null), NEWS_MS);
    }
    const notices: Notices = {
        current,
        tell: (text) => show({ text, failure: false }),
        fail: (error) => show({ text: describe(error), failure: true }),
        clear: () => show(null),
    };
    provide(key, notices);
    return notices;
}

export function useNotices(): Notices {
    const notices = inject(key);
    if (!notices) throw new Error('provideNotices() has not been called');
    return notices;
}
