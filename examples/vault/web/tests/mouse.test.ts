// The built site with a mouse in hand: the inspector, double clicks and a second tab.
import { expect, test } from 'vitest';
import { PATIENT, useSite } from './site.js';
import { DESKTOP, Tab } from './tab.js';

const site = useSite('vault-mouse');

const isLocked = (tab: Tab) => tab.page.evaluate(() => document.pointerLockElement !== null);
const saves = (tab: Tab) =>
    tab.page.evaluate(async () =>
        (await vault.engine.saves.list()).map(({ slot, tick }) => ({ slot, tick })),
    );

async function play(tab: Tab): Promise<void> {
    await tab.button('Play').click();
    await expect.poll(() => tab.page.evaluate(() => vault.engine.input.pointerLocked), PATIENT).toBe(true);
}

async function openSlots(tab: Tab, frames: number): Promise<void> {
    await tab.holdClock();
    await play(tab);
    await tab.look(frames);
    await tab.page.keyboard.press('Escape');
    await expect.poll(() => isLocked(tab), PATIENT).toBe(false);
    await tab.button('Save').click();
    await tab.button('Slot 1 Empty').waitFor();
}

test("the inspector has the pointer while it is open, and the desktop's keys", async () => {
    const tab = await Tab.open(site, DESKTOP);
    const { page } = tab;
    const { keyboard } = page;
    const chosen = (name: string) => page.getByRole('tab', { name, selected: true }).waitFor();
    const report = () => page.evaluate(() => vault.engine.debug?.report());
    await play(tab);
    await tab.holdClock();

    await keyboard.press('Backquote');
    await chosen('console');
    await expect.poll(() => isLocked(tab), PATIENT).toBe(false);
    await keyboard.type('set player health.hp 7');
    await keyboard.press('Enter');
    await keyboard.press('ArrowUp');
    expect(await page.getByLabel('Command').inputValue()).toBe('set player health.hp 7');
    const { yaw } = await tab.look(1);
    await page.mouse.click(100, 200);
    await page.mouse.move(200, 200);
    expect((await tab.look(5)).yaw).toBe(yaw);

    for (const [key, name] of Object.entries({
        F1: 'stats',
        F2: 'inspector',
        F3: 'events',
        F4: 'timeline',
    })) {
        await keyboard.press(key);
        await chosen(name);
    }
    await tab.look(10);
    const { last = NaN } = (await report())?.timeline ?? {};
    for (const key of ['BracketLeft', 'BracketLeft', 'BracketLeft', 'BracketRight'])
        await keyboard.press(key);
    expect(await report()).toMatchObject({ paused: true, timeline: { tick: last - 2 } });
    await keyboard.press('Backslash');
    await keyboard.press('F6');
    expect((await report())?.paused).toBe(false);
    expect((await report())?.shown).toEqual(expect.arrayContaining(['colliders', 'triggers', 'rays']));
    expect(await isLocked(tab)).toBe(false);
    await tab.shoot('inspector');

    await keyboard.press('F4');
    await expect.poll(() => isLocked(tab), PATIENT).toBe(true);
    expect((await report())?.shown).toEqual([]);
    await keyboard.press('Backquote');
    await chosen('console');
    await expect.poll(() => page.evaluate(() => vault.engine.input.pointerLocked), PATIENT).toBe(false);
    await keyboard.press('Escape');
    await page.getByLabel('Command').waitFor({ state: 'detached' });
    await tab.look(2);
    expect(await page.getByRole('dialog').count()).toBe(0);
}, 300_000);

test('neither a double click nor a click on Back becomes the new control', async () => {
    const tab = await Tab.open(site, DESKTOP);
    await tab.button('Controls').click();
    await tab.button(/^Jump/).dblclick({ delay: 100 });
    await tab.look(2);
    await tab.page.getByText('Press a control').waitFor();
    await tab.button('Back').click();
    await tab.button('Controls').click();
    await tab.button('Jump Space').waitFor();
    // On a slow screen the answer can come before the next frame.
    await tab.page.evaluate(() => (vault.stalled = true));
    await tab.button('Jump Space').click();
    await tab.page.getByText('Press a control').waitFor();
    await tab.page.mouse.click(700, 50);
    await tab.page.evaluate(() => (vault.stalled = false));
    await tab.button(/^Jump .*(Left|Click)/i).waitFor();
});

test('no save is lost to a double click, a held key or another tab without a question', async () => {
    const first = await Tab.open(site, DESKTOP);
    await openSlots(first, 10);
    const second = await Tab.openIn(site, first.page.context());
    await openSlots(second, 50);
    await second.button('Slot 1 Empty').click();
    await second.button('Delete Slot 1').waitFor();
    const kept = await saves(second);

    await first.button(/^Slot 1/).click();
    await first.page.getByText('Overwrite Slot 1?').waitFor();
    await first.shoot('question');
    expect(await saves(first)).toEqual(kept);

    for (const name of ['Delete Slot 1', /^Slot 1/]) {
        await second.button(name).dblclick({ delay: 100 });
        await second.button('Keep').click();
    }
    await second.button('Delete Slot 1').focus();
    await second.page.keyboard.down('Enter');
    await second.button('Keep').waitFor();
    await second.page.keyboard.down('Enter');
    await second.page.keyboard.up('Enter');
    await second.button('Keep').click();
    expect(await saves(second)).toEqual(kept);

    await first.button('Overwrite').click();
    await expect.poll(() => saves(second), PATIENT).not.toEqual(kept);
}, 300_000);
