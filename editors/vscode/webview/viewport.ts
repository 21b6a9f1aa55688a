// Pans and zooms a picture: drag, scroll or arrow keys; Ctrl with scrolling, a pinch, or + and -.

const [SMALLEST_SCALE, LARGEST_SCALE] = [0.2, 3];
const ZOOM_STEP = 1.25;
const KEY_STEP_PX = 60;
const MARGIN_PX = 8;
const KEY_MOVES: Record<string, [number, number]> = {
  ArrowLeft: [1, 0],
  ArrowRight: [-1, 0],
  ArrowUp: [0, 1],
  ArrowDown: [0, -1],
};

/** A part of the picture, in its own pixels. */
export interface Box {
  left: number;
  top: number;
  right: number;
  bottom: number;
}

export function union(a: Box, b: Box): Box {
  const [left, top] = [Math.min(a.left, b.left), Math.min(a.top, b.top)];
  return { left, top, right: Math.max(a.right, b.right), bottom: Math.max(a.bottom, b.bottom) };
}

export class Viewport {
  private x = 0;
  private y = 0;
  private scale = 1;

  constructor(
    private readonly frame: HTMLElement,
    private readonly picture: HTMLElement,
  ) {
    frame.addEventListener("wheel", this.onWheel.bind(this), { passive: false });
    frame.addEventListener("pointerdown", ({ target, pointerId }) => {
      if (target instanceof Element && target.closest("button") === null) frame.setPointerCapture(pointerId);
    });
    frame.addEventListener("pointermove", ({ pointerId, movementX, movementY }) => {
      if (frame.hasPointerCapture(pointerId)) this.moveBy(movementX, movementY);
    });
    document.addEventListener("keydown", this.onKey.bind(this));
  }

  zoomIn(): void {
    this.zoomBy(ZOOM_STEP);
  }

  zoomOut(): void {
    this.zoomBy(1 / ZOOM_STEP);
  }

  resetZoom(): void {
    this.zoomBy(1 / this.scale);
  }

  fit(box: Box): void {
    this.scale = Math.max(SMALLEST_SCALE, Math.min(1, this.scaleToHold(box)));
    this.centre(box);
  }

  /** Centres the first box, together with as many of the others as there is room for. The scale stays. */
  show([first, ...others]: Box[]): void {
    if (first === undefined) return;
    const widened = (shown: Box, next: Box) =>
      this.scaleToHold(union(shown, next)) >= this.scale ? union(shown, next) : shown;
    this.centre(others.reduce(widened, first));
  }

  private scaleToHold({ left, top, right, bottom }: Box): number {
    const { clientWidth, clientHeight } = this.frame;
    return Math.min((clientWidth - 2 * MARGIN_PX) / (right - left), (clientHeight - 2 * MARGIN_PX) / (bottom - top));
  }

  private centre({ left, top, right, bottom }: Box): void {
    this.x = (this.frame.clientWidth - (left + right) * this.scale) / 2;
    this.y = (this.frame.clientHeight - (top + bottom) * this.scale) / 2;
    this.moveBy(0, 0);
  }

  /** The point of the frame stays where it is. */
  private zoomBy(factor: number, x = this.frame.clientWidth / 2, y = this.frame.clientHeight / 2): void {
    const before = this.scale;
    this.scale = Math.min(LARGEST_SCALE, Math.max(SMALLEST_SCALE, before * factor));
    const growth = this.scale / before - 1;
    this.moveBy((this.x - x) * growth, (this.y - y) * growth);
  }

  private moveBy(x: number, y: number): void {
    this.x += x;
    this.y += y;
    // Whole pixels keep the text sharp.
    this.picture.style.translate = `${this.x.toFixed()}px ${this.y.toFixed()}px`;
    this.picture.style.scale = String(this.scale);
  }

  private onWheel(event: WheelEvent): void {
    event.preventDefault();
    const { left, top } = this.frame.getBoundingClientRect();
    const factor = ZOOM_STEP ** (-event.deltaY / 100);
    if (event.ctrlKey || event.metaKey) this.zoomBy(factor, event.clientX - left, event.clientY - top);
    else this.moveBy(-event.deltaX, -event.deltaY);
  }

  private onKey({ key, ctrlKey, metaKey, altKey }: KeyboardEvent): void {
    if (ctrlKey || metaKey || altKey) return;
    if (key === "+" || key === "=") this.zoomIn();
    if (key === "-") this.zoomOut();
    const move = KEY_MOVES[key];
    if (move) this.moveBy(move[0] * KEY_STEP_PX, move[1] * KEY_STEP_PX);
  }
}
