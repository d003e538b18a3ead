// The mouse on Vault's page in a real Firefox: `make firefox`.
import { expect, test } from 'vitest';
import { BUTTON, FirefoxWindow } from './window.js';

async function playWithJumpOn(button: string, label: RegExp): Promise<FirefoxWindow> {
    const window = await FirefoxWindow.open();
    await window.click(/^Controls/);
    await window.click(/^Jump/);
    await window.until(({ places }) => Object.keys(places).some((name) => /Press a control/.test(name)));
    await window.xdotool('mousemove', '1000', '300');
    await window.settled();
    await window.press(button);
    await window.until(({ places }) => Object.keys(places).some((name) => label.test(name)));
    await window.click(/^Back/);
    await window.click(/^Play/);
    await window.until(({ locked }) => locked);
    await window.settled();
    return window;
}

async function expectJumps(window: FirefoxWindow, jumps: number): Promise<void> {
    await window.until((report) => report.jumps >= jumps || report.leavings > 0);
    expect(await window.settled()).toMatchObject({ page: 'vault', jumps, leavings: 0 });
}

test('the back button only fires its action, however quickly, and the keyboard can still leave', async () => {
    const window = await playWithJumpOn(BUTTON.back, /Mouse 4/);
    await window.press(BUTTON.back);
    await expectJumps(window, 1);

    await window.xdotool('type', '--delay', '100', 'wasdwasdwasd');
    await window.settled();
    await window.press(BUTTON.back, 8);
    await expectJumps(window, 9);
    await window.press(BUTTON.back, 8, 50);
    await expectJumps(window, 17);

    // In a run longer than the entries, a press that crosses a return can go unheard.
    await window.press(BUTTON.back, 40, 100);
    const { jumps, ...rest } = await window.settled();
    expect(rest).toMatchObject({ page: 'vault', leavings: 0 });
    expect(jumps - 17).toSatisfy((heard: number) => heard > 12 && heard <= 40);

    // Alt+Left is Vault's, which binds the arrows.
    await window.xdotool('key', 'ctrl+bracketleft');
    await window.until(({ page }) => page === 'before');
});

test("the forward button fires its action, and the back button is still the browser's", async () => {
    const window = await playWithJumpOn(BUTTON.forward, /Mouse 5/);
    for (const jumps of [1, 2, 3]) {
        await window.press(BUTTON.forward);
        await expectJumps(window, jumps);
    }
    await window.press(BUTTON.back);
    await window.until(({ page }) => page === 'before');
});

test('ten notches of the wheel are ten presses, slow or quick', async () => {
    const window = await playWithJumpOn(BUTTON.wheelDown, /Wheel Down/);
    for (const [i, milliseconds] of [150, 30, 0].entries()) {
        await window.press(BUTTON.wheelDown, 10, milliseconds);
        await expectJumps(window, 10 * (i + 1));
    }
});
