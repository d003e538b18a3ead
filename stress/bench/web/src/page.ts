// The part of the measuring that runs in the browser.
import type { CreateSubject, Subject } from './work.js';

export interface Plan {
    /** Each variant's module and export. */
    variants: { url: string; name: string }[];
    n: number;
    drawn: boolean;
    leadFrames: number;
    rounds: number;
}

export interface Outcome {
    bestMilliseconds: number;
    height: number;
    triangles: number;
}

/** Waiting for the GPU afterwards is not counted. */
async function timeFrame(subject: Subject, canvas: HTMLCanvasElement | null): Promise<number> {
    const gl = canvas?.getContext('webgl2');
    if (gl) await new Promise(requestAnimationFrame);
    const start = performance.now();
    subject.frame();
    const elapsed = performance.now() - start;
    gl?.readPixels(0, 0, 1, 1, gl.RGBA, gl.UNSIGNED_BYTE, new Uint8Array(4));
    return elapsed;
}

export async function run({ variants, n, drawn, leadFrames, rounds }: Plan): Promise<Outcome[]> {
    const trials = [];
    for (const { url, name } of variants) {
        const canvas = document.body.appendChild(document.createElement('canvas'));
        const scene = (await import(/* @vite-ignore */ url)) as Record<string, CreateSubject>;
        const subject = await scene[name]?.(canvas, n);
        if (!subject) throw new Error(`${url} does not export ${name}`);
        const trial = { subject, canvas: drawn ? canvas : null, best: Infinity };
        for (let i = 0; i < leadFrames; i++) await timeFrame(subject, trial.canvas);
        trials.push(trial);
    }
    for (let round = 0; round < rounds; round++) {
        for (const trial of trials)
            trial.best = Math.min(trial.best, await timeFrame(trial.subject, trial.canvas));
    }
    return trials.map(({ subject, best }) => ({
        bestMilliseconds: best,
        height: subject.height(),
        triangles: subject.triangles(),
    }));
}
