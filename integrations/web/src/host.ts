/** Connects one graph's state to its canvas, the shared device and the scheduler. */

import { GraphCanvas } from "./canvas.js";
import type { SharedDevice } from "./device.js";
import { GraphState } from "./generated/costgraph_web_graph.js";
import { listenForInput, type SendInput } from "./input.js";
import { addClient, type FrameClient, removeClient, requestFrame } from "./scheduler.js";
import { getTimeZoneFile } from "./time-zone.js";
import type { GraphEvents, GraphOptions } from "./types.js";

/** The accessible summary is updated at most this often. */
const SUMMARY_INTERVAL_MS = 1000;

type Listener = (detail: never) => void;

export class GraphHost implements FrameClient {
  readonly device: SharedDevice;
  readonly listeners: Record<keyof GraphEvents, Set<Listener>> = {
    bandclick: new Set(),
    legendchange: new Set(),
    rangeselect: new Set(),
    selectionclear: new Set(),
    draw: new Set(),
    error: new Set(),
  };

  #state: GraphState | undefined;
  readonly #canvas: GraphCanvas;
  readonly #deviceListeners = new AbortController();
  #inputListeners: AbortController | undefined;
  #isDirty = true;
  /** Set when a frame fails, so that it is not retried until something changes. */
  #hasFailed = false;
  #lastFrameTime = 0;
  #scaleFactor = 1;
  #summaryTimer: number | undefined;
  #lastSummaryTime = -Infinity;

  constructor(element: HTMLCanvasElement, device: SharedDevice, options: GraphOptions) {
    const { interactive = true, stateOptions } = splitOptions(options);
    this.device = device;
    this.#state = new GraphState(stateOptions);
    try {
      this.#canvas = new GraphCanvas(element, () => this.#invalidateFrame());
    } catch (error) {
      this.#state.free();
      throw error;
    }
    const { signal } = this.#deviceListeners;
    device.addEventListener("restore", () => this.#invalidateFrame(), { signal });
    device.addEventListener("error", (event) => this.#emitError((event as ErrorEvent).error), { signal });
    this.#canvas.setDefaultAttribute("role", "img");
    this.#updateAccessibleText();
    this.#lastSummaryTime = -Infinity;
    this.#setInteractive(interactive);
    addClient(this);
    requestFrame();
  }

  get state(): GraphState {
    if (!this.#state) throw new Error("the graph has been destroyed");
    return this.#state;
  }

  /** Runs `change`, and schedules a frame unless it throws. */
  changeState(change: (state: GraphState) => void): void {
    change(this.state);
    this.#invalidateFrame();
    this.#invalidateSummary();
  }

  setOptions(options: GraphOptions): void {
    const { interactive, stateOptions } = splitOptions(options);
    this.changeState((state) => state.setOptions(stateOptions));
    if (interactive !== undefined) this.#setInteractive(interactive);
  }

  readonly sendInput: SendInput = (apply) => {
    // A listener for an earlier input of the same DOM event may have destroyed the graph.
    const state = this.#state;
    if (!state || !apply(state, performance.now() / 1000)) return false;
    this.#invalidateFrame();
    this.#invalidateSummary();
    for (const { type, detail } of state.takeEvents() as { type: keyof GraphEvents; detail: unknown }[]) {
      this.#emit(type, detail);
    }
    return true;
  };

  getDueTime(): number {
    if (!this.#isDrawable()) return Infinity;
    return this.#isDirty ? 0 : this.#lastFrameTime + 1000 * (this.state.getFrameDelay() ?? Infinity);
  }

  updateFrame(now: number): void {
    if (!this.#isDrawable()) return;
    const isUpToDate = this.state.isUpToDate(now / 1000);
    const dueTime = this.getDueTime();
    // A graph at rest is out of date if another graph has changed their shared colours.
    if (dueTime === Infinity ? isUpToDate : now < dueTime) return;
    try {
      this.#drawFrame(now);
    } catch (error) {
      this.#hasFailed = true;
      // A lost context fails a frame too, which is drawn again when the device is restored.
      if (this.device.maxSize !== undefined) this.#emitError(error);
    }
  }

  drawNow(): void {
    if (this.#state) this.#canvas.refreshSize();
    this.#drawFrame(performance.now());
    requestFrame();
  }

  /** Draws a frame, unless the device is lost or the canvas has no area. */
  #drawFrame(now: number): void {
    const { state, device } = this;
    const size = this.#getDrawableSize();
    if (!size) return;
    // The timestamp of an animation frame can precede a synchronous draw.
    this.#lastFrameTime = Math.max(now, this.#lastFrameTime);
    this.#scaleFactor = size.scaleFactor;
    this.#isDirty = false;
    state.setSize(size.width, size.height, size.scaleFactor);
    this.#canvas.showBitmap(device.draw(state, this.#lastFrameTime / 1000));
    this.#emit("draw", undefined);
  }

  destroy(): void {
    if (!this.#state) return;
    this.#state.free();
    this.#state = undefined;
    removeClient(this);
    clearTimeout(this.#summaryTimer);
    this.#deviceListeners.abort();
    this.#inputListeners?.abort();
    for (const listeners of Object.values(this.listeners)) listeners.clear();
    this.#canvas.destroy();
    this.device.release();
  }

  #getDrawableSize() {
    const { maxSize } = this.device;
    const size = maxSize === undefined ? undefined : this.#canvas.getPixelSize(maxSize);
    return size && size.width > 0 && size.height > 0 ? size : undefined;
  }

  #isDrawable(): boolean {
    return this.#canvas.isOnScreen && !this.#hasFailed && this.#getDrawableSize() !== undefined;
  }

  #invalidateFrame(): void {
    this.#isDirty = true;
    this.#hasFailed = false;
    if (this.#canvas.isOnScreen) requestFrame();
  }

  /** Uses a timer, because a screen reader also reads graphs that are off screen and get no frames. */
  #invalidateSummary(): void {
    this.#summaryTimer ??= setTimeout(
      () => this.#updateAccessibleText(),
      Math.max(0, this.#lastSummaryTime + SUMMARY_INTERVAL_MS - performance.now()),
    );
  }

  #updateAccessibleText(): void {
    this.#summaryTimer = undefined;
    this.#lastSummaryTime = performance.now();
    this.#canvas.setDefaultAttribute("aria-label", this.state.getTitle() || "Graph");
    this.#canvas.setDefaultAttribute("aria-description", this.state.getSummary());
  }

  #setInteractive(isInteractive: boolean): void {
    const canvas = this.#canvas;
    canvas.setDefaultAttribute("tabindex", isInteractive ? "0" : null);
    // A vertical swipe still scrolls the page.
    canvas.setDefaultStyle("touch-action", isInteractive ? "pan-y" : null);
    if (isInteractive && !this.#inputListeners) {
      this.#inputListeners = new AbortController();
      listenForInput(canvas.element, this.sendInput, () => this.#scaleFactor, this.#inputListeners.signal);
    } else if (!isInteractive && this.#inputListeners) {
      this.#inputListeners.abort();
      this.#inputListeners = undefined;
      this.sendInput((state, now) => state.cancelDrag(now));
      this.sendInput((state, now) => state.removePointer(now));
    }
  }

  #emit(type: keyof GraphEvents, detail: unknown): void {
    for (const listener of [...this.listeners[type]]) {
      try {
        listener(detail as never);
      } catch (error) {
        reportError(error);
      }
    }
  }

  #emitError(error: unknown): void {
    if (this.listeners.error.size === 0) reportError(error);
    this.#emit("error", error);
  }
}

/** Separates the option that this module handles from those that Rust does. */
function splitOptions(options: GraphOptions): { interactive: boolean | undefined; stateOptions: object } {
  if (Object.prototype.toString.call(options) !== "[object Object]") throw new TypeError("options must be an object");
  const { interactive, ...rest } = options;
  if (interactive !== undefined && typeof interactive !== "boolean") {
    throw new TypeError("options.interactive must be true or false");
  }
  return { interactive, stateOptions: { ...rest, timeZone: getTimeZoneFile(rest.timeZone) } };
}
