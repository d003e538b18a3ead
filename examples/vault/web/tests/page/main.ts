import game from '@games/vault';
import { createGameEngine } from '@sage-c/runtime';

/** As one string, which leaves the page far faster than an array. */
function pixelsOf(image: HTMLCanvasElement | HTMLImageElement): string {
    const context = new OffscreenCanvas(image.width, image.height).getContext('2d');
    context?.drawImage(image, 0, 0);
    return context?.getImageData(0, 0, image.width, image.height).data.join() ?? '';
}

/** The picture after some frames of a sixtieth of a second, as `vault --frames` counts them. */
async function draw(width: number, height: number, frames: number): Promise<{ png: string; pixels: string }> {
    const canvas = document.body.appendChild(
        Object.assign(document.createElement('canvas'), { width, height }),
    );
    const engine = await createGameEngine(canvas, game, { manual: true, quality: 'high' });
    engine.start();
    while (!engine.levels.current) {
        await new Promise(requestAnimationFrame);
        engine.frame(0);
    }
    for (let i = 0; i < frames; i++) engine.frame(1 / 60);
    return { png: canvas.toDataURL(), pixels: pixelsOf(canvas) };
}

async function decode(url: string): Promise<string> {
    const image = Object.assign(new Image(), { src: url });
    await image.decode();
    return pixelsOf(image);
}

const tools = { draw, decode };
declare global {
    var pictures: typeof tools;
}
globalThis.pictures = tools;
