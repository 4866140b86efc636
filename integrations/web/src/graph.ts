import type { SharedDevice } from "./device.js";
import { GraphHost } from "./host.js";
import type {
  Action,
  Backend,
  ByName,
  Color,
  GraphEvents,
  GraphOptions,
  Hit,
  Layout,
  Numbers,
  ProfileData,
  Stats,
  View,
} from "./types.js";

/**
 * A graph on a canvas. Given bad input, a method throws a `TypeError` or `RangeError` and leaves the graph as it was.
 * Positions are in CSS pixels from the top left of the canvas's content box.
 */
export class Graph {
  readonly #host: GraphHost;

  /** @internal Use `createGraph`. */
  constructor(canvas: HTMLCanvasElement, device: SharedDevice, options: GraphOptions) {
    this.#host = new GraphHost(canvas, device, options);
  }

  /** The API that draws the graph. */
  get backend(): Backend {
    return this.#host.device.backend;
  }

  /** Appends a sample. A centre that is left out costs 0, and negative costs are stacked below zero. */
  push(x: number, costs: ByName<number>): void {
    this.#host.changeState((state) => state.push(x, costs));
  }

  /** Appends one sample for each of `xs`, which must not descend. The arrays are copied. */
  pushColumns(xs: Numbers, columns: ByName<Numbers>): void {
    this.#host.changeState((state) => state.loadColumns(xs, columns, false));
  }

  /** Replaces all samples, markers and lines. Centres that are still listed keep their order and colour. */
  replaceColumns(xs: Numbers, columns: ByName<Numbers>): void {
    this.#host.changeState((state) => state.loadColumns(xs, columns, true));
  }

  /** Declares that there is no data from the newest sample to the next. */
  pushGap(): void {
    this.#host.changeState((state) => state.pushGap());
  }

  /** Sets the level of one centre from `x` on, and leaves the others at theirs. Readings may come in any order. */
  pushReading(name: string, x: number, level: number): void {
    this.#host.changeState((state) => state.pushReading(name, x, level));
  }

  /** Like `pushReading`, for many readings of many centres. */
  pushReadings(series: ByName<{ xs: Numbers; levels: Numbers }>): void {
    this.#host.changeState((state) => state.pushSeries(series, false));
  }

  /** Like `pushReadings`, for finished series: each centre is absent after its last reading. */
  pushCompleteSeries(series: ByName<{ xs: Numbers; levels: Numbers }>): void {
    this.#host.changeState((state) => state.pushSeries(series, true));
  }

  /** Makes a centre absent from the samples after its last reading. */
  endSeries(name: string): void {
    this.#host.changeState((state) => state.endSeries(name));
  }

  /** Appends a point to an extra line, which is drawn over the bands and counts towards no total. */
  pushLine(name: string, x: number, cost: number): void {
    this.#host.changeState((state) => state.pushLine(name, x, cost));
  }

  /** Like `pushLine`, for many points in any order. */
  extendLine(name: string, xs: Numbers, costs: Numbers): void {
    this.#host.changeState((state) => state.extendLine(name, xs, costs));
  }

  /** Declares a gap in an extra line. */
  pushLineGap(name: string): void {
    this.#host.changeState((state) => state.pushLineGap(name));
  }

  /** Adds a labelled vertical line. */
  mark(x: number, text = ""): void {
    this.#host.changeState((state) => state.mark(x, text));
  }

  /** Flags the newest sample as estimated, which draws it paler. */
  markEstimated(): void {
    this.#host.changeState((state) => state.markEstimated());
  }

  /** Renames a centre. Its band keeps its position and colour. */
  rename(name: string, newName: string): void {
    this.#host.changeState((state) => state.rename(name, newName));
  }

  /** Replaces all data, and the options in `data.options`, with a profile from `readProfile`. */
  load(data: ProfileData): void {
    this.#host.changeState((state) => state.load(data));
  }

  /** Drops all samples, markers and lines. Centres keep their order and colour. */
  clearSamples(): void {
    this.#host.changeState((state) => state.clearSamples());
  }

  /** Drops all samples, centres, markers and lines. The options stay. */
  clear(): void {
    this.#host.changeState((state) => state.clear());
  }

  /** Changes the options that are given. The value of each replaces the previous one whole. */
  setOptions(options: GraphOptions): void {
    this.#host.setOptions(options);
  }

  /** Returns the options that input can change, in the form that `setOptions` takes. */
  getView(): View {
    return this.#host.state.getView() as View;
  }

  /** Does what the key for `action` does. `reset` restores the span and scale that were passed to `createGraph`. */
  performAction(action: Action): void {
    const { state } = this.#host;
    this.#host.sendInput((_, now) => state.performAction(action, now));
  }

  /** Adds a listener, and returns a function that removes it. */
  on<K extends keyof GraphEvents>(type: K, listener: (detail: GraphEvents[K]) => void): () => void {
    const { listeners } = this.#host;
    if (!Object.hasOwn(listeners, type)) {
      throw new TypeError(`type is ${JSON.stringify(type)}, but must be one of ${Object.keys(listeners).join(", ")}`);
    }
    if (typeof listener !== "function") throw new TypeError("listener must be a function");
    listeners[type].add(listener);
    return () => void listeners[type].delete(listener);
  }

  /** Returns the statistics of the samples with `from <= x <= to`, in logarithmic time. */
  getStats(from = -Infinity, to = Infinity): Stats {
    return this.#host.state.getStats(from, to) as Stats;
  }

  /** Returns the sample nearest to `x`, or `null` if there is none. */
  getSample(x: number): { x: number; costs: Record<string, number> } | null {
    return this.#host.state.getSample(x) as { x: number; costs: Record<string, number> } | null;
  }

  /** Returns the geometry of the last frame. */
  getLayout(): Layout {
    return this.#host.state.getLayout() as Layout;
  }

  /** Returns the position of a value in the last frame, for an overlay. */
  getPosition(x: number, cost: number): { x: number; y: number } {
    return this.#host.state.getPosition(x, cost) as { x: number; y: number };
  }

  /** Returns the sample and band at a position in the last frame, or `null` outside the plot. */
  hitTest(x: number, y: number): Hit | null {
    return this.#host.state.hitTest(x, y) as Hit | null;
  }

  /** Returns the colour of a centre in the last frame. */
  getColor(name: string): Color | undefined {
    return this.#host.state.getColor(name);
  }

  /** Draws a frame now, even off screen: before `canvas.toBlob`, for example. */
  draw(): void {
    this.#host.drawNow();
  }

  /** Frees the graph and restores its canvas. The last graph also frees the GPU device. Further calls do nothing. */
  destroy(): void {
    this.#host.destroy();
  }
}
