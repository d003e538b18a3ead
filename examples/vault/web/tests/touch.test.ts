// The built site on a phone's screen, by touch alone.
import { expect, test } from 'vitest';
import { PATIENT, useSite } from './site.js';
import { PHONE, Tab } from './tab.js';
import { TouchPilot } from './touch-pilot.js';

const site = useSite('vault-touch');

/** Fails unless each button and slider is big enough for a finger, and lies within the screen's width. */
async function inspect(tab: Tab, name: string): Promise<void> {
    const misfits = await tab.page.locator('button, input').evaluateAll((controls) =>
        controls
            .filter((control) => {
                const { width, height, left, right } = control.getBoundingClientRect();
                return Math.min(width, height) < 43.9 || left < 0 || right > innerWidth;
            })
            .map((control) => control.outerHTML),
    );
    expect(misfits).toEqual([]);
    await tab.shoot(name);
}

test.each([
    ['landscape', PHONE.viewport],
    ['portrait', { width: 360, height: 740 }],
])(
    'a phone in %s plays, and gets out of every menu',
    async (name, viewport) => {
        const tab = await Tab.open(site, { ...PHONE, viewport });
        const { page } = tab;
        await page.getByText('Drag on the left to move').waitFor();
        await inspect(tab, `${name}-title`);
        await tab.button('Play').tap();
        await tab.button('Jump').waitFor();
        await inspect(tab, `${name}-playing`);

        await tab.holdClock();
        const start = await tab.look(1);
        await tab.touch(1, 80, 300);
        await tab.touch(1, 80, 200);
        const walked = await tab.look(30);
        expect(walked.at.z).toBeLessThan(start.at.z - 1.5);
        await tab.touch(2, viewport.width * 0.6, 200);
        await tab.touch(2, viewport.width * 0.8, 200);
        expect((await tab.look(2)).yaw).toBeCloseTo(-1, 1);
        await tab.lift(2);
        expect(await page.evaluate(() => document.pointerLockElement)).toBeNull();

        // With the other thumb still on the stick.
        await tab.touchButton(2, 'Menu');
        await tab.lift(2);
        await tab.button('Resume').waitFor();
        await tab.lift(1);
        await inspect(tab, `${name}-paused`);

        const bindings = () => page.evaluate(() => vault.engine.input.exportBindings());
        const before = await bindings();
        await tab.button('Controls').tap();
        await tab.button(/^Move forward/).tap();
        await page.getByText('Press a control').waitFor();
        await inspect(tab, `${name}-controls`);
        await tab.button('Back').tap();
        await tab.button('Settings').tap();
        await inspect(tab, `${name}-settings`);
        await tab.button('Back').tap();
        expect(await bindings()).toBe(before);

        await tab.button('Save').tap();
        await tab.button(/^Slot 1/).tap();
        await tab.button('Delete Slot 1').tap();
        await tab.button('Keep').waitFor();
        await inspect(tab, `${name}-slots`);
        await tab.button('Back').tap();
        await tab.button('Resume').tap();
        await tab.touchButton(2, 'Rewind');
        expect((await tab.look(120)).at.z).toBeCloseTo(start.at.z, 1);
    },
    300_000,
);

test('a finger takes over from a mouse that has the pointer locked, and the game plays on', async () => {
    const tab = await Tab.open(site, { ...PHONE, isMobile: false });
    const locked = () => tab.page.evaluate(() => vault.engine.input.pointerLocked);
    await tab.button('Play').click();
    await expect.poll(locked, PATIENT).toBe(true);
    await tab.holdClock();
    await tab.touch(1, 200, 350);
    await expect.poll(locked, PATIENT).toBe(false);
    const start = await tab.look(1);
    await tab.touch(1, 200, 300);
    await tab.touch(1, 200, 200);
    const { at } = await tab.look(30);
    expect(Math.hypot(at.x - start.at.x, at.z - start.at.z)).toBeGreaterThan(1.5);
    await tab.button('Jump').waitFor();
});

test('the game is won by touch alone, across a restart of the second level', async () => {
    const tab = await Tab.open(site, PHONE);
    await tab.holdClock();
    await tab.button('Play').tap();
    await tab.button('Jump').waitFor();
    const pilot = new TouchPilot(tab, await tab.look(10));
    await pilot.leaveCourtyard();

    await tab.look(30);
    await tab.button('Menu').tap();
    await tab.button('Restart level').tap();
    await tab.button('Jump').waitFor();
    await expect.poll(() => tab.page.evaluate(() => vault.engine.simulation.tick), PATIENT).toBe(0);
    expect(await tab.look(2)).toMatchObject({ level: 'spire', crystals: 4 });

    await pilot.leaveSpire();
    await tab.page.getByText('You escaped the vault').waitFor();
    await inspect(tab, 'won-by-touch');
    await tab.button('Play again').tap();
    await expect.poll(() => tab.look(1), PATIENT).toMatchObject({ level: 'courtyard', crystals: 0 });
}, 900_000);
