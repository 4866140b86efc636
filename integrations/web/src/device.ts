/**
 * The GPU device that graphs share. It draws each graph on one offscreen canvas and hands the picture over as an
 * `ImageBitmap`, so a page needs one WebGL context however many graphs it has.
 */

import initializeModule, { Device, type GraphState } from "./generated/costgraph_web_graph.js";
import type { Backend } from "./types.js";

type Preference = "auto" | Backend;

const BACKENDS: Record<Preference, Backend[]> = { auto: ["webgpu", "webgl2"], webgpu: ["webgpu"], webgl2: ["webgl2"] };
const BACKEND_NAMES: Record<Backend, string> = { webgpu: "WebGPU", webgl2: "WebGL 2" };
/** The delay before replacing a lost device doubles from the first to the second, while replacements keep failing. */
const MIN_RETRY_DELAY_MS = 50;
const MAX_RETRY_DELAY_MS = 10_000;

let fontPromise: Promise<Uint8Array> | undefined;

/** Loads the WebAssembly module, and returns the default font. A failed download is retried by the next call. */
function loadAssets(): Promise<Uint8Array> {
  const fetchFont = async () => {
    const response = await fetch(new URL("./generated/font.ttf", import.meta.url));
    if (!response.ok) throw new Error(`cannot load ${response.url}: HTTP status ${response.status}`);
    return new Uint8Array(await response.arrayBuffer());
  };
  fontPromise ??= Promise.all([fetchFont(), initializeModule()]).then(
    ([font]) => font,
    (error: unknown) => {
      fontPromise = undefined;
      throw error;
    },
  );
  return fontPromise;
}

interface Connection {
  backend: Backend;
  device: Device;
  canvas: OffscreenCanvas;
  webgl: WebGL2RenderingContext | null;
  maxSize: number;
  openTime: number;
}

/** A reference-counted device that replaces itself when it is lost. Dispatches `restore` and `error` events. */
export class SharedDevice extends EventTarget {
  static readonly #byPreference = new Map<Preference, SharedDevice>();

  readonly #preference: Preference;
  readonly #firstConnection: Promise<void>;
  #connection: Connection | undefined;
  #backend: Backend = "webgl2";
  #referenceCount = 0;
  #isFrameOpen = false;
  #retryDelay = MIN_RETRY_DELAY_MS;
  #retryTimer: number | undefined;

  private constructor(preference: Preference) {
    super();
    this.#preference = preference;
    this.#firstConnection = this.#connect();
  }

  /** Returns the device for `preference`. The caller must `release` it. */
  static async acquire(preference: Preference): Promise<SharedDevice> {
    if (!Object.hasOwn(BACKENDS, preference)) {
      throw new TypeError(`options.backend is ${JSON.stringify(preference)}, but must be "auto", "webgpu" or "webgl2"`);
    }
    const device = SharedDevice.#byPreference.get(preference) ?? new SharedDevice(preference);
    SharedDevice.#byPreference.set(preference, device);
    device.#referenceCount++;
    try {
      await device.#firstConnection;
      return device;
    } catch (error) {
      device.release();
      throw error;
    }
  }

  release(): void {
    if (--this.#referenceCount > 0) return;
    SharedDevice.#byPreference.delete(this.#preference);
    clearTimeout(this.#retryTimer);
    this.#disconnect();
  }

  get backend(): Backend {
    return this.#backend;
  }

  /** The largest width or height of a picture in pixels, or `undefined` while the device is lost. */
  get maxSize(): number | undefined {
    // A context is lost before its event arrives.
    return this.#connection?.webgl?.isContextLost() ? undefined : this.#connection?.maxSize;
  }

  /** Draws a frame of `state` at `now`, in seconds. The device must not be lost. */
  draw(state: GraphState, now: number): ImageBitmap {
    if (!this.#connection) throw new Error("the GPU device is lost");
    state.draw(this.#connection.device, now);
    if (!this.#isFrameOpen) {
      this.#isFrameOpen = true;
      // A microtask runs after all graphs of this animation frame are drawn.
      queueMicrotask(() => {
        this.#isFrameOpen = false;
        this.#connection?.device.endFrame();
      });
    }
    return this.#connection.canvas.transferToImageBitmap();
  }

  async #connect(): Promise<void> {
    const font = await loadAssets();
    const causes = [];
    for (const backend of BACKENDS[this.#preference]) {
      try {
        this.#connection = await this.#openConnection(backend, font);
        this.#backend = backend;
        return;
      } catch (error) {
        causes.push(`${BACKEND_NAMES[backend]}: ${error instanceof Error ? error.message : String(error)}`);
      }
    }
    const required = BACKENDS[this.#preference].map((backend) => BACKEND_NAMES[backend]).join(" or ");
    throw new Error(`costgraph needs ${required}, which this browser does not provide (${causes.join("; ")})`);
  }

  async #openConnection(backend: Backend, font: Uint8Array): Promise<Connection> {
    const canvas = new OffscreenCanvas(1, 1);
    // wgpu gets the same context later, and would create it with a depth buffer that graphs do not use.
    const webgl = backend === "webgl2" ? canvas.getContext("webgl2", { antialias: false, depth: false }) : null;
    if (backend === "webgl2" && !webgl) throw new Error("no context");
    if (backend === "webgpu" && !(await navigator.gpu?.requestAdapter())) throw new Error("no adapter");

    let isLost = false;
    const handleLoss = () => {
      isLost = true;
      // wgpu can report the loss during a draw, while the device is borrowed.
      queueMicrotask(() => {
        if (this.#connection?.canvas === canvas) this.#replaceLostConnection(this.#connection);
      });
    };
    canvas.addEventListener("webglcontextlost", handleLoss);
    const device = await Device.open(canvas, backend === "webgpu", font, handleLoss);
    try {
      if (backend === "webgpu") await presentTestFrame(canvas);
      if (isLost) throw new Error("the device was lost at its first frame");
    } catch (error) {
      device.destroy();
      throw error;
    }
    return { backend, device, canvas, webgl, maxSize: device.maxSize, openTime: performance.now() };
  }

  #disconnect(): void {
    const connection = this.#connection;
    this.#connection = undefined;
    connection?.device.destroy();
    connection?.webgl?.getExtension("WEBGL_lose_context")?.loseContext();
  }

  #replaceLostConnection({ openTime }: Connection): void {
    if (performance.now() - openTime > MAX_RETRY_DELAY_MS) this.#retryDelay = MIN_RETRY_DELAY_MS;
    this.#disconnect();
    this.#scheduleReconnection(true);
  }

  #scheduleReconnection(shouldReportError: boolean): void {
    const reconnect = async () => {
      try {
        await this.#connect();
      } catch (error) {
        if (this.#referenceCount === 0) return;
        // A GPU process takes a moment to restart, so only a lasting failure is reported, once.
        const isLasting = this.#retryDelay === MAX_RETRY_DELAY_MS;
        this.#scheduleReconnection(shouldReportError && !isLasting);
        if (shouldReportError && isLasting) this.dispatchEvent(new ErrorEvent("error", { error }));
        return;
      }
      if (this.#referenceCount === 0) this.#disconnect();
      else this.dispatchEvent(new Event("restore"));
    };
    this.#retryTimer = setTimeout(() => void reconnect(), this.#retryDelay);
    this.#retryDelay = Math.min(2 * this.#retryDelay, MAX_RETRY_DELAY_MS);
  }
}

/** Some browsers offer a WebGPU adapter that cannot present, and lose the device when a canvas uses it. */
async function presentTestFrame(canvas: OffscreenCanvas): Promise<void> {
  const context = canvas.getContext("webgpu") as GPUCanvasContext;
  context.getCurrentTexture();
  canvas.transferToImageBitmap().close();
  await context.getConfiguration?.()?.device.queue.onSubmittedWorkDone();
}
