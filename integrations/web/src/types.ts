/** The types of the public API. docs/web.md describes their use. */

/** `#rrggbb`, or `#rrggbbaa`. */
export type Color = string;

/** Values by the name of their cost centre. */
export type ByName<T> = Readonly<Record<string, T>> | ReadonlyMap<string, T>;

/** An array or typed array of numbers. A `Float64Array` is the fastest to load. */
export type Numbers = ArrayLike<number>;

export type Backend = "webgpu" | "webgl2";

/** Any other string is a named unit, which is drawn beside the title. `""` is a plain number. */
export type Unit =
  | "bytes"
  | "bytes/s"
  | "bits/s"
  | "per second"
  | "seconds"
  | "milliseconds"
  | "nanoseconds"
  | "unix time"
  | "percent"
  | (string & {});

export interface Interval {
  from: number;
  to: number;
}

/** A number of samples, or a distance in the unit of x. */
export type SampleWindow = { samples: number } | { span: number };

/** The options that describe the data. */
export interface ProfileOptions {
  title?: string;
  subtitle?: string;
  /**
   * `levels` (the default) are joined by straight lines, `amounts` are spent until the next sample and drawn as
   * steps, and `runs` are one column each, at x = 0, 1, 2 and so on.
   */
  kind?: "levels" | "amounts" | "runs";
  /** The default is `seconds`. */
  xUnit?: Unit;
  yUnit?: Unit;
  /** Constant costs, drawn as labelled horizontal lines. */
  limits?: ByName<number>;
  /** The extra lines that are drawn against a second y axis, and its unit. */
  secondaryLines?: { names: readonly string[]; unit?: Unit } | null;
  /** How much history is kept. The default is `all`. */
  retention?: "all" | SampleWindow;
  /** Samples that are farther apart than this have a gap between them. */
  maxInterval?: number | null;
  /** How far the x of a pushed sample may precede the newest. The default is 0. */
  reorderWindow?: number;
  /** How long a centre holds its level without a new reading. */
  readingTimeout?: number;
  /** Whether a backlog is still being pushed. Meanwhile, the bands have neutral colours. */
  loading?: boolean;
}

/** The options that input can change too. */
export interface View {
  /** The x range: everything (the default), a scrolling window, or a fixed range whose ends may be left out. */
  span: "all" | { last: number } | Partial<Interval>;
  /** The default is `stacked`. */
  mode: "stacked" | "lines" | "percent";
  /** What the y axis fits. The default, `auto`, is `rolling` while live and otherwise `visible`. */
  scale: "auto" | "rolling" | "visible" | "all" | { bottom: number; top: number };
  /** Whether the `lines` mode has a logarithmic y axis. */
  log: boolean;
  /** The names of the hidden centres and lines. */
  hidden: readonly string[];
  /** The only centre that is shown. */
  solo: string | null;
  /** The x range that is marked as selected. */
  selection: Interval | null;
}

/** The options that decide which part of the data is shown, and how. */
export interface ViewOptions extends Partial<View> {
  /** How far back the rolling scale looks. The default is 50 samples. */
  rollingWindow?: SampleWindow;
  /** A value that a fitted y axis always reaches. */
  minTop?: number | null;
  /** The order of the bands that `bandOrder` does not name. The default is `size`. */
  order?: "size" | "name" | "appearance";
  /** The names of the first bands, from zero outwards. */
  bandOrder?: readonly string[] | null;
  /** A centre to highlight while the pointer is not over one. */
  highlight?: string | null;
  /**
   * What the right edge of a live graph follows: the arrival of samples (the default), or the page's clock.
   * `origin` is the x at which `performance.now()` was 0: `performance.timeOrigin / 1000` for Unix time.
   */
  clock?: "data" | { origin: number };
  /** Whether scrolling and changes of range are animated. The default is `true`. */
  animate?: boolean;
  /** Graphs with the same name here share their x range and crosshair. */
  timeLink?: string | null;
  /** Graphs with the same name here share their y range. */
  scaleLink?: string | null;
}

/** The colours of everything but the bands. Those that are left out come from `base`, which is `dark` by default. */
export interface Theme {
  base?: "dark" | "light";
  background?: Color;
  /** The title, legend and tooltip. */
  text?: Color;
  /** Tick labels. */
  muted?: Color;
  grid?: Color;
  axis?: Color;
  /** The background of the tooltip. */
  panel?: Color;
  /** Markers, the zoom box and the selection. */
  accent?: Color;
  /** Limits. */
  warning?: Color;
  /** The dot of a live graph. */
  live?: Color;
  /** The first extra lines. */
  lines?: readonly [Color, Color, Color];
}

/** A formatter runs while a frame is drawn, so it must not call a graph's methods. */
export interface AxisOptions {
  title?: string;
  formatTick?: (value: number) => string;
  /** The default is `formatTick`. */
  formatTooltip?: (value: number) => string;
}

/** The options that decide how a graph looks. Sizes are in CSS pixels. */
export interface StyleOptions {
  /** The default is `dark`. */
  theme?: "dark" | "light" | Theme;
  /** Pins opaque colours to centres and lines. Earlier pins for other names stay. */
  colors?: ByName<Color>;
  /** Graphs with the same name here share their colours, including the pinned ones. */
  colorGroup?: string;
  /** Replaces the theme's background behind the graph. With `#00000000`, the page shows through. */
  background?: Color | null;
  /** Whether labels get a plate in the theme's background colour. */
  labelPlates?: boolean;
  /** From 0 to 1. */
  bandOpacity?: number;
  /** A TrueType or OpenType file. The default covers Latin, Greek and Cyrillic. */
  font?: ArrayBuffer | Uint8Array | null;
  /** The default is 12. */
  fontSize?: number;
  /** The default is 1.5. */
  lineWidth?: number;
  showTitle?: boolean;
  showAxes?: boolean;
  xAxis?: AxisOptions;
  yAxis?: AxisOptions;
  secondaryAxis?: AxisOptions;
  /** The time zone of dates on the x axis: an IANA name, or `local`. The default is `UTC`. */
  timeZone?: string;
  legend?: "auto" | "right" | "bottom" | "none";
  /** Whether names are written inside bands that have room. */
  bandLabels?: boolean;
  /** Whether a graph that has grown says `live`, `idle` or `paused`. */
  liveMark?: boolean;
  /** Whether only the bands are drawn, edge to edge. */
  bare?: boolean;
}

export interface GraphOptions extends ProfileOptions, ViewOptions, StyleOptions {
  /** Whether the graph takes pointer, wheel, touch and keyboard input. The default is `true`. */
  interactive?: boolean;
}

export interface CreateOptions extends GraphOptions {
  /** The default, `auto`, is WebGPU where it works and otherwise WebGL 2. */
  backend?: "auto" | Backend;
}

/** A change of view that has a key binding. */
export type Action =
  | "zoomIn"
  | "zoomOut"
  | "zoomInY"
  | "zoomOutY"
  | "panLeft"
  | "panRight"
  | "zoomBox"
  | "cancel"
  | "reset"
  | "togglePause"
  | "toggleLines"
  | "togglePercent"
  | "toggleLog"
  | "showAll";

/** The sample and band at a position. */
export interface Hit {
  /** The centre whose band or line is there, if any. */
  name: string | null;
  x: number;
  cost: number;
  /** The sums of the sample's positive and of its negative costs, without hidden centres. */
  total: number;
  negativeTotal: number;
}

/** The argument of a listener, by the type of event. */
export interface GraphEvents {
  bandclick: Hit & { name: string };
  /** The user has hidden, shown or soloed a centre. */
  legendchange: Pick<View, "hidden" | "solo">;
  /** The user has selected an x range, with Ctrl or Command and a drag. */
  rangeselect: Interval;
  selectionclear: undefined;
  /** A frame has been drawn. */
  draw: undefined;
  /** A frame could not be drawn, or a lost device could not be replaced. With no listener, it goes to `reportError`. */
  error: Error;
}

/** The geometry of the last frame. */
export interface Layout {
  /** In CSS pixels from the top left of the canvas's content box. */
  plot: { x: number; y: number; width: number; height: number };
  xRange: Interval;
  yRange: Interval;
}

export interface CentreStats {
  name: string;
  min: number;
  max: number;
  sum: number;
  integral: number;
  /** The least-squares slope of the costs against x. */
  growth: number;
}

/** The statistics of an x range, including hidden centres. */
export interface Stats {
  sampleCount: number;
  /** The largest sum of a sample's positive costs, and the least sum of its negative ones. */
  maxTotal: number;
  minTotal: number;
  sum: number;
  /** The signed area under the costs, leaving out gaps. */
  integral: number;
  duration: number;
  /** Largest first. */
  centres: CentreStats[];
}

/** A whole profile in compressed sparse row form. It can be cloned or transferred between workers. */
export interface ProfileData {
  options: ProfileOptions;
  names: readonly string[];
  /** One element for each sample. */
  xs: Numbers;
  /** For each sample: bit 0 is set if it follows a gap, and bit 1 if it is estimated. */
  flags: Numbers;
  /** For each sample: how many elements of `nameIndices` and `costs` it has. */
  rowLengths: Numbers;
  nameIndices: Numbers;
  costs: Numbers;
  markers: readonly { x: number; text: string }[];
  lines: readonly { name: string; xs: Numbers; flags: Numbers; costs: Numbers }[];
}
