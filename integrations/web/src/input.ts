/** Translates DOM events to the controller's input. What each input does is decided in Rust. */

import type { GraphState } from "./generated/costgraph_web_graph.js";

/** Passes input to a graph at the current time, in seconds. Both functions return whether the graph used it. */
export type SendInput = (apply: (state: GraphState, now: number) => boolean) => boolean;

/** The `deltaY` of one wheel notch, by `deltaMode`: pixels, lines and pages. */
const DELTA_PER_NOTCH = [100, 3, 1];
const SECONDARY_BUTTON = 2;

/** Listens until `signal` is aborted. `getScaleFactor` returns the picture's pixels per CSS pixel. */
export function listenForInput(
  canvas: HTMLCanvasElement,
  send: SendInput,
  getScaleFactor: () => number,
  signal: AbortSignal,
): void {
  const listen = <K extends keyof HTMLElementEventMap>(type: K, listener: (event: HTMLElementEventMap[K]) => void) =>
    canvas.addEventListener(type, listener, { signal, passive: false });
  /** The positions of the fingers on the canvas, by pointer id. */
  const touches = new Map<number, DOMPoint>();
  /** Set from the second finger's touch until the last finger is lifted. */
  let isPinching = false;

  // `offsetX` accounts for CSS transforms, and is relative to the padding edge.
  const getPosition = (event: MouseEvent) => {
    const { paddingLeft, paddingTop } = getComputedStyle(canvas);
    return new DOMPoint(event.offsetX - parseFloat(paddingLeft), event.offsetY - parseFloat(paddingTop));
  };
  const movePointer = ({ x, y }: DOMPoint) =>
    send((state, now) => state.movePointer(x * getScaleFactor(), y * getScaleFactor(), now));
  const getPinch = () => {
    const [a, b] = touches.values();
    if (!a || !b) return undefined;
    return { centre: new DOMPoint((a.x + b.x) / 2, (a.y + b.y) / 2), distance: Math.hypot(a.x - b.x, a.y - b.y) };
  };

  listen("pointerdown", (event) => {
    if (event.button !== 0 && event.button !== SECONDARY_BUTTON) return;
    if (event.pointerType === "touch") touches.set(event.pointerId, getPosition(event));
    if (touches.size > 1) {
      isPinching = true;
      send((state, now) => state.cancelDrag(now));
      return;
    }
    // A synthetic event has no pointer to capture.
    if (event.isTrusted) canvas.setPointerCapture(event.pointerId);
    movePointer(getPosition(event));
    const isSecondary = event.button === SECONDARY_BUTTON;
    send((state, now) => state.pressButton(isSecondary, event.shiftKey, event.ctrlKey || event.metaKey, now));
  });

  listen("pointermove", (event) => {
    const previous = getPinch();
    if (touches.has(event.pointerId)) touches.set(event.pointerId, getPosition(event));
    const current = getPinch();
    if (previous && current && previous.distance > 0) {
      movePointer(current.centre);
      send((state, now) => state.pinch(current.distance / previous.distance, now));
    } else if (!isPinching) {
      movePointer(getPosition(event));
    }
  });

  const endPointer = (event: PointerEvent) => {
    touches.delete(event.pointerId);
    if (isPinching || event.type === "pointercancel") {
      send((state, now) => state.cancelDrag(now));
      send((state, now) => state.removePointer(now));
    } else {
      send((state, now) => state.releaseButton(event.button === SECONDARY_BUTTON, now));
    }
    isPinching &&= touches.size > 0;
  };
  listen("pointerup", endPointer);
  listen("pointercancel", endPointer);

  // A finger cannot hover, so the tooltip of a tap stays until the focus moves.
  listen("pointerleave", (event) => {
    if (event.pointerType !== "touch") send((state, now) => state.removePointer(now));
  });
  listen("blur", () => send((state, now) => state.removePointer(now)));

  listen("wheel", (event) => {
    movePointer(getPosition(event));
    const deltaPerNotch = DELTA_PER_NOTCH[event.deltaMode] ?? 1;
    const [x, y] = [-event.deltaX / deltaPerNotch, -event.deltaY / deltaPerNotch];
    // Browsers report a touchpad pinch as small wheel events with Ctrl, whose delta is -100 ln(factor).
    const isTouchpadPinch = event.ctrlKey && Math.abs(y) < 0.5;
    const isUsed = send((state, now) =>
      isTouchpadPinch
        ? state.pinch(Math.exp(y), now)
        : state.turnWheel(x, y, event.shiftKey, event.ctrlKey || event.metaKey, now),
    );
    if (isUsed) event.preventDefault();
  });

  listen("keydown", (event) => {
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    if (send((state, now) => state.pressKey(event.key, now))) event.preventDefault();
  });

  // The secondary button drags a zoom box and solos a centre.
  listen("contextmenu", (event) => event.preventDefault());
}
