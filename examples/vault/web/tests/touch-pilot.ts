// Plays Vault with two thumbs, along the route of tests/support/autopilot.c.
import type { Vec3 } from '@sage-c/runtime';
import type { Sight, Tab } from './tab.js';

const [LEFT_THUMB, RIGHT_THUMB] = [1, 2];
const STICK = { x: 200, y: 250, radius: 68 };
const FRAMES_PER_LOOK = 4;
const PATIENCE = (20 * 60) / FRAMES_PER_LOOK;

export class TouchPilot {
    #steering = false;

    constructor(
        private readonly tab: Tab,
        private sight: Sight,
    ) {}

    async leaveCourtyard(): Promise<void> {
        await this.#fetchCrystal(0, 2);
        await this.#jumpTo({ x: 5, y: 0.75, z: 2.6 });
        await this.#jumpTo({ x: 6, y: 1.5, z: -0.4 });
        await this.#jumpTo({ x: 5, y: 2.25, z: -3.4 });
        await this.#walk([2, -1], [-2, 3.5]);
        await this.#pushCrate();
        await this.#walk([-6.5, -1]);
        await this.#fetchCrystal(-6.8, -5);
        await this.#walk([-3, -5.5], [0, -7]);
        await this.#until(
            'the first portal',
            ({ loading, level }) => loading || level === 'spire',
            () => this.#headFor(0, -16.5),
        );
        await this.tab.page.getByText('spire', { exact: true }).waitFor();
    }

    async leaveSpire(): Promise<void> {
        this.sight = await this.tab.look(1);
        await this.#jumpTo({ x: 3, y: 0.75, z: 5 });
        await this.#walk([0, 3], [0, 0.8]);
        await this.#until('the lift to leave', ({ lift }) => lift.y > 1);
        await this.#until('the lift', ({ lift }) => lift.y < 0);
        await this.#walk([0, -1.5]);
        await this.#until('the top', ({ at }) => at.y > 3.9);
        await this.#walk([0, -4.6]);
        await this.#pushCrate();
        await this.#walk([1, -8]);
        await this.#fetchCrystal(-4.8, -10);
        await this.#walk([0, -13]);
        await this.#until(
            'the last portal',
            ({ fate }) => fate !== 'PLAYING',
            () => this.#headFor(0, -26.7),
        );
    }

    async #until(what: string, done: (sight: Sight) => boolean, act?: () => Promise<void>): Promise<void> {
        for (let looks = 0; !done(this.sight); looks++) {
            if (looks === PATIENCE) throw new Error(`gave up on ${what}: ${JSON.stringify(this.sight)}`);
            await act?.();
            this.sight = await this.tab.look(FRAMES_PER_LOOK);
        }
        await this.tab.lift(LEFT_THUMB);
        this.#steering = false;
    }

    // The camera is never turned, so up on the stick is -Z.
    async #steer(x: number, z: number): Promise<void> {
        const scale = STICK.radius / Math.max(Math.hypot(x, z), 0.8);
        const [right, down] = [Math.round(x * scale), Math.round(z * scale)];
        if (!this.#steering) await this.tab.touch(LEFT_THUMB, STICK.x, STICK.y);
        this.#steering = true;
        await this.tab.touch(LEFT_THUMB, STICK.x + right, STICK.y + down);
    }

    #headFor(x: number, z: number): Promise<void> {
        return this.#steer(x - this.sight.at.x, z - this.sight.at.z);
    }

    #isNear(x: number, z: number): boolean {
        return Math.abs(this.sight.at.x - x) < 0.25 && Math.abs(this.sight.at.z - z) < 0.25;
    }

    async #walk(...path: [number, number][]): Promise<void> {
        for (const [x, z] of path)
            await this.#until(
                `${x}, ${z}`,
                () => this.#isNear(x, z),
                () => this.#headFor(x, z),
            );
    }

    async #fetchCrystal(x: number, z: number): Promise<void> {
        const had = this.sight.crystals;
        await this.#until(
            'a crystal',
            ({ crystals }) => crystals > had,
            () => this.#headFor(x, z),
        );
    }

    async #jumpTo(top: Vec3): Promise<void> {
        const run = async (): Promise<void> => {
            const { at, grounded } = this.sight;
            await this.#headFor(top.x, top.z);
            if (!grounded || at.y > top.y - 0.1 || Math.hypot(at.x - top.x, at.y - top.y, at.z - top.z) > 2.8)
                return;
            await this.tab.touchButton(RIGHT_THUMB, 'Jump');
            await this.tab.lift(RIGHT_THUMB);
        };
        await this.#until('a ledge', ({ grounded }) => grounded && this.#isNear(top.x, top.z), run);
    }

    // In both levels the plate lies straight ahead of the crate.
    async #pushCrate(): Promise<void> {
        await this.#walk([this.sight.crate.x, this.sight.crate.z + 1.6]);
        const push = () => this.#steer(this.sight.crate.x - this.sight.at.x, -1);
        await this.#until('the plate', ({ crate, plate }) => crate.z < plate.z + 0.4, push);
    }
}
