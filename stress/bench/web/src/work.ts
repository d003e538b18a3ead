// What every side of a row has to do.

export const STEP = 1 / 60;

export interface Subject {
    /** One step and, with a canvas, its drawing. */
    frame(): void;
    /** The entities' mean height, which must agree between the sides. */
    height(): number;
    /** In the last frame. */
    triangles(): number;
}

export type CreateSubject = (canvas: HTMLCanvasElement, n: number) => Subject | Promise<Subject>;

interface Point {
    x: number;
    y: number;
    z: number;
}

export const mean = (values: number[]): number => values.reduce((a, b) => a + b, 0) / values.length;

/** A square of boxes, 100 metres wide and wholly in view. */
export function drifter(
    index: number,
    n: number,
): { position: Point; velocity: Point; spin: Point & { w: number } } {
    const side = Math.ceil(Math.sqrt(n));
    const half = 0.005 * (1 + (index % 5));
    return {
        position: {
            x: (100 * (index % side)) / side - 50,
            y: (100 * Math.floor(index / side)) / side - 50,
            z: 0,
        },
        velocity: { x: Math.sin(index), y: 1, z: Math.cos(index) },
        spin: { x: 0, y: Math.sin(half), z: 0, w: Math.cos(half) },
    };
}

/** Stacks of four boxes under a ball, as in src/physics/pile.h. */
export function piece(index: number): { ball: boolean; position: Point } {
    const storey = index % 5;
    const stack = Math.floor(index / 5);
    return {
        ball: storey === 4,
        position: {
            x: (stack % 40) * 2 + 0.03125 * storey,
            y: 0.5 + 1.125 * storey,
            z: Math.floor(stack / 40) * 2,
        },
    };
}

/** Vault's hero, from the folder that is served beside the scenes. */
export const MODEL = 'hero.glb';
