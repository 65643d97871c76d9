// Panning and zooming an SVG element by mouse, touch or command.

const SMALLEST_SCALE = 1e-4;
const LARGEST_SCALE = 4;
const LARGEST_FITTED_SCALE = 1.25;
const DRAG_PIXELS = 4;

class Camera {
  constructor(canvas) {
    Object.assign(this, { canvas, x: 0, y: 0, scale: 1, pointers: new Map(), travel: 0 });
    canvas.addEventListener("pointerdown", (event) => {
      if (this.pointers.size === 0) this.travel = 0;
      if (event.button === 0) this.pointers.set(event.pointerId, event);
    });
    addEventListener("pointermove", (event) => this.drag(event));
    for (const name of ["pointerup", "pointercancel"]) {
      addEventListener(name, (event) => this.pointers.delete(event.pointerId));
    }
    const wheel = (event) => {
      if (!event.ctrlKey && !event.metaKey) return; // A plain wheel scrolls the page.
      event.preventDefault();
      this.zoom(Math.exp(-Math.max(-30, Math.min(30, event.deltaY)) / 100), event);
    };
    canvas.addEventListener("wheel", wheel, { passive: false });
  }

  get wasDragged() {
    return this.travel > DRAG_PIXELS;
  }

  get frame() {
    return this.canvas.getBoundingClientRect();
  }

  /** The arguments of `moveTo` that come back here. */
  get position() {
    return [this.x, this.y, this.scale];
  }

  /** Show what lies around (x, y). */
  moveTo(x, y, scale = this.scale) {
    Object.assign(this, { x, y, scale });
    const { frame } = this;
    const [width, height] = [frame.width / scale, frame.height / scale];
    this.canvas.setAttribute("viewBox", `${x - width / 2} ${y - height / 2} ${width} ${height}`);
  }

  scaleToFit({ width, height }) {
    const { frame } = this;
    const scale = Math.min((frame.width - 24) / width, (frame.height - 24) / height);
    return Math.max(Math.min(scale, LARGEST_FITTED_SCALE), SMALLEST_SCALE);
  }

  fit(box) {
    this.moveTo(box.x + box.width / 2, box.y + box.height / 2, this.scaleToFit(box));
  }

  /** Move no further than it takes to bring a box into view. */
  reveal(box) {
    const within = (centre, start, size, room) =>
      Math.min(Math.max(centre, start + size - room / 2 + 30), start + room / 2 - 30);
    this.moveTo(
      within(this.x, box.x, box.width, this.frame.width / this.scale),
      within(this.y, box.y, box.height, this.frame.height / this.scale),
    );
  }

  /** Zoom about a pointer, or about the middle. */
  zoom(factor, pointer) {
    const { left, top, width, height } = this.frame;
    const scale = Math.max(Math.min(this.scale * factor, LARGEST_SCALE), SMALLEST_SCALE);
    const shift = pointer ? 1 / this.scale - 1 / scale : 0;
    this.moveTo(
      this.x + ((pointer?.clientX ?? 0) - left - width / 2) * shift,
      this.y + ((pointer?.clientY ?? 0) - top - height / 2) * shift,
      scale,
    );
  }

  drag(event) {
    const before = this.pointers.get(event.pointerId);
    if (!before) return;
    this.pointers.set(event.pointerId, event);
    const [dx, dy] = [event.clientX - before.clientX, event.clientY - before.clientY];
    this.travel += Math.hypot(dx, dy);
    const other = [...this.pointers.values()].find((each) => each !== event);
    if (other) {
      const spread = (one) => Math.hypot(one.clientX - other.clientX, one.clientY - other.clientY);
      this.zoom((spread(event) || 1) / (spread(before) || 1), other);
    } else if (this.wasDragged) {
      this.moveTo(this.x - dx / this.scale, this.y - dy / this.scale);
    }
  }
}
