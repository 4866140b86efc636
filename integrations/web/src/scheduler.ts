/** One animation frame callback for all graphs of a page. Nothing runs while they are at rest or hidden. */

/** A graph, as the scheduler sees it. Times are in milliseconds, on the clock of `performance.now()`. */
export interface FrameClient {
  /** The time at which the next frame is needed, or `Infinity`. */
  getDueTime(): number;
  /** Called in each frame, whether or not this client is due. */
  updateFrame(now: number): void;
}

/** A timer wakes the scheduler this long before a frame is due, which is a little over one frame at 60 Hz. */
const WAKE_MARGIN_MS = 20;

const clients = new Set<FrameClient>();
let frameRequest: number | undefined;
let wakeTimer: number | undefined;

export function addClient(client: FrameClient): void {
  clients.add(client);
}

export function removeClient(client: FrameClient): void {
  clients.delete(client);
  // The graphs that were linked to it may need a frame.
  if (clients.size > 0) return requestFrame();
  clearTimeout(wakeTimer);
  if (frameRequest !== undefined) cancelAnimationFrame(frameRequest);
  frameRequest = undefined;
}

export function requestFrame(): void {
  frameRequest ??= requestAnimationFrame(runFrame);
}

function runFrame(now: number): void {
  frameRequest = undefined;
  clearTimeout(wakeTimer);
  for (const client of [...clients]) {
    if (clients.has(client)) client.updateFrame(now);
  }
  // Drawing one graph can make a linked one due, so this is a second pass.
  let dueTime = Infinity;
  for (const client of clients) dueTime = Math.min(dueTime, client.getDueTime());
  const delay = dueTime - performance.now() - WAKE_MARGIN_MS;
  if (delay <= 0) requestFrame();
  // A delay above 2^31 ms would overflow and fire at once.
  else if (delay < Infinity) wakeTimer = setTimeout(requestFrame, Math.min(delay, 2 ** 30));
}
