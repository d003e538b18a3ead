// usage: node play-page.mjs ADDRESS PNG
// Plays the tutorial's game in Chromium: runs into the guard until the game is over, then starts again.
import { launchChromium } from './playing.mjs';

const [address = '', picture = ''] = process.argv.slice(2);
const browser = await launchChromium();
try {
    const page = await browser.newPage({ viewport: { width: 640, height: 360 } });
    page.setDefaultTimeout(300_000);
    /** @param {unknown} problem */
    const complain = (problem) => {
        console.error(problem);
        process.exitCode = 1;
    };
    page.on('pageerror', complain);
    page.on('console', (message) => message.type() === 'error' && complain(message.text()));

    await page.goto(address);
    await page.getByText('Lives 3').waitFor();
    await page.keyboard.down('KeyW');
    await page.getByText('Game over').waitFor();
    await page.keyboard.up('KeyW');
    await page.getByText('Coins 2 / 8').waitFor();
    await page.keyboard.press('Enter');
    await page.getByText('Lives 3').waitFor();
    await page.keyboard.down('KeyW');
    await page.getByText(/Coins [12] \/ 8/).waitFor();
    await page.screenshot({ path: picture });
    console.log(`played "${await page.title()}" at ${address}`);
} finally {
    await browser.close();
}
