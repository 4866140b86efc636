/** Live, stacked cost-centre graphs on WebGPU or WebGL 2. */

import { SharedDevice } from "./device.js";
import { Graph } from "./graph.js";
import type { CreateOptions } from "./types.js";

export type { Graph };
export type * from "./types.js";

/**
 * Creates a graph that draws on `canvas`, follows its CSS size and schedules its own frames.
 *
 * Rejects if an option is invalid, if the canvas is in use, or if the browser has neither WebGPU nor WebGL 2.
 */
export async function createGraph(canvas: HTMLCanvasElement, options: CreateOptions = {}): Promise<Graph> {
  if ((canvas as Partial<Element> | null)?.localName !== "canvas") {
    throw new TypeError("canvas must be a <canvas> element");
  }
  if (typeof options !== "object" || options === null || Array.isArray(options)) {
    throw new TypeError("options must be an object");
  }
  const { backend = "auto", ...graphOptions } = options;
  const device = await SharedDevice.acquire(backend);
  try {
    return new Graph(canvas, device, graphOptions);
  } catch (error) {
    device.release();
    throw error;
  }
}
