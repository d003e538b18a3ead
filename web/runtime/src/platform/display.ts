import { defer, Handle, SageError, type Native, type Pointer } from '@sage-c/core/internal';
import type { Display, Quality, RenderStats } from '../api/services.js';

const DEFAULT_MAX_PIXEL_RATIO = 2;
// The renderer has its own depth and sample buffers.
const ATTRIBUTES: WebGLContextAttributes = {
    alpha: false,
    antialias: false,
    depth: false,
    powerPreference: 'high-performance',
};

const inUse = new WeakSet<HTMLCanvasElement>();

function claimContext(canvas: HTMLCanvasElement): WebGL2RenderingContext {
    if (inUse.has(canvas)) throw new SageError('exists', 'another engine is using this canvas');
    const gl = canvas.getContext('webgl2', ATTRIBUTES);
    if (!gl) {
        const why = 'it is switched off or not supported in this browser, or the canvas has another context';
        throw new SageError('unsupported', `this game needs WebGL2: ${why}`);
    }
    if (gl.isContextLost())
        throw new SageError('unsupported', "the canvas's WebGL2 context is lost: use a new canvas");
    inUse.add(canvas);
    return gl;
}

/** A canvas's WebGL2 context: its size, its loss and its return. */
export class CanvasDisplay extends Handle implements Display {
    /** While set, frames are not drawn. */
    skipping = false;
    /** Set once C has made it. */
    renderer: Pointer = 0;
    readonly #native: Native;
    readonly #gl: WebGL2RenderingContext;
    readonly #maxPixelRatio: number;
    readonly #maxSide: number;
    #handle = 0;
    #width: number;
    #height: number;

    constructor(
        readonly canvas: HTMLCanvasElement,
        native: Native,
        signal: AbortSignal,
        maxPixelRatio = DEFAULT_MAX_PIXEL_RATIO,
    ) {
        super();
        if (!(maxPixelRatio > 0)) throw new SageError('invalid', 'maxPixelRatio must be above zero');
        this.#native = native;
        this.#maxPixelRatio = maxPixelRatio;
        this.#gl = claimContext(canvas);
        this.#maxSide = this.#gl.getParameter(this.#gl.MAX_RENDERBUFFER_SIZE) as number;
        this.#register();

        // Without a size in CSS a canvas is as large as its pixels, and would grow by the ratio every frame.
        canvas.style.contain ||= 'size';
        canvas.style.containIntrinsicSize ||= `${canvas.width}px ${canvas.height}px`;
        this.#width = canvas.clientWidth || canvas.width;
        this.#height = canvas.clientHeight || canvas.height;
        const observer = new ResizeObserver((entries) => {
            const { width = 0, height = 0 } = entries.at(-1)?.contentRect ?? {};
            if (width && height) [this.#width, this.#height] = [width, height];
        });
        observer.observe(canvas);

        canvas.addEventListener('webglcontextlost', (event) => this.#lose(event), { signal });
        canvas.addEventListener('webglcontextrestored', () => this.#register(), { signal });
        signal.addEventListener('abort', () => {
            observer.disconnect();
            this.#release();
        });
        native.provide({
            sg_js_display_size: (size: Pointer) =>
                native.write('sage_display_size', size, {
                    width: this.#width,
                    height: this.#height,
                    pixelRatio: this.#pixelRatio,
                }),
            sg_js_display_begin: (target: Pointer) => this.#begin(target),
        });
    }

    get contextLost(): boolean {
        return !this.#handle || this.#gl.isContextLost();
    }

    get quality(): Quality {
        return this.#native.enumName(
            'sg_web_options',
            'quality',
            this.#native.c.sg_renderer_quality(this.renderer),
        );
    }

    set quality(quality: Quality) {
        const value = this.#native.enumValue('sg_web_options', 'quality', quality);
        this.#native.c.sg_renderer_set_quality(this.renderer, value);
    }

    get stats(): RenderStats {
        const native = this.#native;
        const { drawCalls, instances, culled, lights, triangles } = native.result(
            'sg_render_stats',
            (stats) => native.c.sg_renderer_stats(stats, this.renderer),
        );
        return Object.freeze({ drawCalls, instances, culled, lights, triangles: Number(triangles) });
    }

    setResolutionScale(scale: number): void {
        this.#native.c.sg_renderer_set_resolution_scale(this.renderer, scale);
    }

    get #pixelRatio(): number {
        return Math.min(
            devicePixelRatio,
            this.#maxPixelRatio,
            this.#maxSide / Math.max(this.#width, this.#height),
        );
    }

    // Setting a canvas's size clears it, so that waits until just before drawing.
    #begin(target: Pointer): boolean {
        if (this.skipping || this.contextLost) return false;
        const { canvas } = this;
        const width = Math.max(1, Math.round(this.#width * this.#pixelRatio));
        const height = Math.max(1, Math.round(this.#height * this.#pixelRatio));
        if (canvas.width !== width || canvas.height !== height)
            [canvas.width, canvas.height] = [width, height];
        const { drawingBufferWidth, drawingBufferHeight } = this.#gl;
        this.#native.write('sg_render_target', target, {
            width: drawingBufferWidth,
            height: drawingBufferHeight,
        });
        return true;
    }

    // Registering also switches on the extensions, which a restored context has forgotten.
    #register(): void {
        const { gl } = this.#native;
        this.#handle = gl.registerContext(this.#gl, { majorVersion: 2, enableExtensionsByDefault: true });
        gl.makeContextCurrent(this.#handle);
        // Emscripten leaves this one off, and the renderer asks it whether drawing is done in software.
        this.#gl.getExtension('WEBGL_debug_renderer_info');
    }

    #lose(event: Event): void {
        event.preventDefault(); // asks for it back
        if (this.renderer) this.#native.c.sg_renderer_context_lost(this.renderer);
        this.#unregister();
    }

    #unregister(): void {
        if (this.#handle) this.#native.gl.deleteContext(this.#handle);
        this.#handle = 0;
    }

    // A page has few contexts, and garbage collection frees them late. A canvas that stays may be used again.
    #release(): void {
        const { canvas } = this;
        this.#unregister();
        inUse.delete(canvas);
        defer(() => {
            if (!canvas.isConnected && !inUse.has(canvas))
                this.#gl.getExtension('WEBGL_lose_context')?.loseContext();
        });
    }
}
