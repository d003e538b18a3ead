export type Phase = 'ticks' | 'levels';

export interface Sample {
    /** What has happened so far. Each count of `voices` only shows that sounds were heard. */
    done: { tick: number; levels: number; throws: number; rewound: number; voices: number };
    held: Record<string, number>;
}
