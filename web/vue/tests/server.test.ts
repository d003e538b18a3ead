import game from '@games/probe';
import { expect, test, vi } from 'vitest';
import { createSSRApp, h } from 'vue';
import { renderToString } from 'vue/server-renderer';
import { SageCanvas } from '../src/index.js';

test('a server renders the canvas and the loading slot, and starts nothing', async () => {
    const [create, inside] = [vi.fn(game.create), vi.fn(() => [])];
    const loading = ({ progress }: { progress: number }) => [h('p', `Loading ${progress}`)];
    const page = () => h(SageCanvas, { game: { ...game, create } }, { default: inside, loading });
    const html = await renderToString(createSSRApp(page));
    expect(typeof document).toBe('undefined');
    expect(html).toMatch(/<canvas[^>]*><\/canvas>.*<p>Loading 0<\/p>/);
    expect(create).not.toHaveBeenCalled();
    expect(inside).not.toHaveBeenCalled();
});
