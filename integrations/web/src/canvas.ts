/** The user's canvas: its size and visibility, its pixels, and the attributes that a graph sets on it. */

/** The size of a picture in physical pixels, and their number per CSS pixel. */
export interface PixelSize {
  width: number;
  height: number;
  scaleFactor: number;
}

const canvasesInUse = new WeakSet<HTMLCanvasElement>();

export class GraphCanvas {
  readonly element: HTMLCanvasElement;
  /** Whether any part of the canvas is in or near the viewport. */
  isOnScreen = true;

  readonly #context: ImageBitmapRenderingContext;
  readonly #onChange: () => void;
  readonly #observers: { disconnect(): void }[];
  readonly #sizeAttributeObserver: MutationObserver;
  readonly #abortController = new AbortController();
  /** The values that this class has set, by name. Any other value is the page's, and is never replaced. */
  readonly #ownAttributes = new Map<string, string>();
  readonly #ownStyles = new Set<string>();
  /** The `width` and `height` attributes as the page last set them. */
  readonly #pageSize: { width: number; height: number };
  #cssSize: { width: number; height: number } | undefined;
  #devicePixelSize: ResizeObserverSize | undefined;

  /** `onChange` is called when the size, pixel ratio or visibility changes. */
  constructor(element: HTMLCanvasElement, onChange: () => void) {
    if (canvasesInUse.has(element)) throw new Error("the canvas already has a graph; call destroy() on that first");
    const context = element.getContext("bitmaprenderer");
    if (!context) throw new Error("the canvas already has a 2d, WebGL or WebGPU context");
    canvasesInUse.add(element);
    this.element = element;
    this.#context = context;
    this.#onChange = onChange;
    this.#pageSize = { width: element.width, height: element.height };
    this.#pinNaturalSize();

    const resizeObserver = new ResizeObserver((entries) => {
      for (const { contentRect, devicePixelContentBoxSize } of entries) {
        this.#cssSize = contentRect;
        this.#devicePixelSize = devicePixelContentBoxSize?.[0];
      }
      onChange();
    });
    resizeObserver.observe(element);
    const intersectionObserver = new IntersectionObserver(
      (entries) => {
        for (const entry of entries) this.isOnScreen = entry.isIntersecting;
        onChange();
      },
      { rootMargin: "64px" },
    );
    intersectionObserver.observe(element);
    this.#sizeAttributeObserver = new MutationObserver((records) => this.#adoptSizeAttributes(records));
    this.#sizeAttributeObserver.observe(element, { attributeFilter: ["width", "height"] });
    this.#observers = [resizeObserver, intersectionObserver, this.#sizeAttributeObserver];
    this.#watchPixelRatio();
  }

  /** The resolution is reduced if a side would exceed `maxSize` pixels. */
  getPixelSize(maxSize: number): PixelSize {
    const { width, height } = this.#cssSize ?? this.#measureContentBox();
    const scaleFactor = Math.min(devicePixelRatio, maxSize / Math.max(width, height));
    // The browser's own count, where it has one, accounts for how the box snaps to pixels.
    const toPixels = (cssPixels: number, devicePixels = NaN) => {
      const exact = cssPixels * scaleFactor;
      return Math.abs(devicePixels - exact) < 1 ? devicePixels : Math.round(exact);
    };
    return {
      width: toPixels(width, this.#devicePixelSize?.inlineSize),
      height: toPixels(height, this.#devicePixelSize?.blockSize),
      scaleFactor,
    };
  }

  /** Picks up a change of size that the resize observer has not reported yet. */
  refreshSize(): void {
    this.#adoptSizeAttributes(this.#sizeAttributeObserver.takeRecords());
    // A measurement is rounded, so the observer's size is kept while they agree.
    const [observed, measured] = [this.#cssSize, this.#measureContentBox()];
    if (
      observed &&
      Math.max(Math.abs(observed.width - measured.width), Math.abs(observed.height - measured.height)) >= 1
    ) {
      this.#cssSize = measured;
    }
  }

  /** Shows `bitmap`, and takes ownership of it. */
  showBitmap(bitmap: ImageBitmap): void {
    this.#adoptSizeAttributes(this.#sizeAttributeObserver.takeRecords());
    if (this.element.width !== bitmap.width) this.element.width = bitmap.width;
    if (this.element.height !== bitmap.height) this.element.height = bitmap.height;
    this.#context.transferFromImageBitmap(bitmap);
    this.#sizeAttributeObserver.takeRecords();
  }

  /** Sets an attribute, or removes it if `value` is `null`, unless the page has set it. */
  setDefaultAttribute(name: string, value: string | null): void {
    const current = this.element.getAttribute(name);
    if (current !== (this.#ownAttributes.get(name) ?? null) || current === value) return;
    if (value === null) {
      this.element.removeAttribute(name);
      this.#ownAttributes.delete(name);
    } else {
      this.element.setAttribute(name, value);
      this.#ownAttributes.set(name, value);
    }
  }

  /** Sets an inline style, or removes it if `value` is `null`, unless the page's styles set the property. */
  setDefaultStyle(property: string, value: string | null): void {
    const { style } = this.element;
    if (!this.#ownStyles.has(property)) {
      const current = getComputedStyle(this.element).getPropertyValue(property) || style.getPropertyValue(property);
      if (!/^(auto|none|$)/.test(current)) return;
    }
    style.setProperty(property, value);
    if (value === null) this.#ownStyles.delete(property);
    else this.#ownStyles.add(property);
  }

  /** Clears the canvas, and restores its attributes and styles. */
  destroy(): void {
    this.#adoptSizeAttributes(this.#sizeAttributeObserver.takeRecords());
    for (const observer of this.#observers) observer.disconnect();
    this.#abortController.abort();
    for (const name of [...this.#ownAttributes.keys()]) this.setDefaultAttribute(name, null);
    for (const property of [...this.#ownStyles]) this.setDefaultStyle(property, null);
    this.#context.transferFromImageBitmap(null);
    Object.assign(this.element, this.#pageSize);
    canvasesInUse.delete(this.element);
  }

  /**
   * A canvas with no CSS size is laid out at its pixel size, so it would grow by the pixel ratio in every frame.
   * Size containment replaces that natural size, and leaves any CSS size in effect.
   */
  #pinNaturalSize(): void {
    const { width, height } = this.#pageSize;
    this.setDefaultStyle("contain", "size");
    this.setDefaultStyle("contain-intrinsic-size", `${width}px ${height}px`);
    this.setDefaultStyle("aspect-ratio", `${width} / ${height}`);
  }

  #adoptSizeAttributes(records: MutationRecord[]): void {
    if (records.length === 0) return;
    for (const { attributeName } of records) {
      if (attributeName === "width" || attributeName === "height") {
        this.#pageSize[attributeName] = this.element[attributeName];
      }
    }
    this.#pinNaturalSize();
    this.#onChange();
  }

  #measureContentBox(): { width: number; height: number } {
    const style = getComputedStyle(this.element);
    const sum = (...lengths: string[]) => lengths.reduce((total, length) => total + (parseFloat(length) || 0), 0);
    return {
      width: Math.max(0, this.element.clientWidth - sum(style.paddingLeft, style.paddingRight)),
      height: Math.max(0, this.element.clientHeight - sum(style.paddingTop, style.paddingBottom)),
    };
  }

  #watchPixelRatio(): void {
    const handleChange = () => {
      this.#watchPixelRatio();
      this.#onChange();
    };
    const query = matchMedia(`(resolution: ${devicePixelRatio}dppx)`);
    query.addEventListener("change", handleChange, { once: true, signal: this.#abortController.signal });
  }
}
