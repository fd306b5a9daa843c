const TICK_STEPS_SECONDS = [1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 21600, 86400];
const NARROWEST_VIEW_SECONDS = 10;
// From the top: the curve, a lane of shots, and the times.
const CURVE_TOP_PX = 8, LANE_GAP_PX = 6, LANE_PX = 14, AXIS_PX = 22;

// The importance curve with shots, parts and marks, over a stretch of the sources that zooms and pans.
class Timeline {
  constructor(element, data, player) {
    Object.assign(this, { element, data, player, marks: [], start: 0, length: data.duration, seconds: 0 });
    this.canvas = element.querySelector("canvas");
    this.curve = bytesOf(data.curve);
    element.addEventListener("pointerdown", (down) => {
      if (down.button !== 0) return;
      const from = this.pointedAt(down), picks = down.shiftKey && this.onPick;
      const point = (event) => {
        const seconds = this.pointedAt(event);
        if (picks) this.onPick([Math.min(from, seconds), Math.max(from, seconds)]);
        player.seek(seconds);
      };
      // A finger may be about to scroll the page.
      if (down.pointerType !== "touch") point(down);
      this.drag(down, point, (isCancelled, event) => isCancelled || point(event));
    });
    element.addEventListener("pointermove", (event) => {
      const seconds = this.pointedAt(event);
      $("pointer").firstChild.textContent = placeName(seconds);
      $("pointer").style.setProperty("--place", this.percent(seconds));
    });
    element.addEventListener("wheel", (event) => {
      if (event.ctrlKey) this.zoom(Math.exp(-clamp(event.deltaY, -40, 40) / 80), this.pointedAt(event));
      else if (Math.abs(event.deltaX) <= Math.abs(event.deltaY)) return;
      else this.look(this.start + (event.deltaX / element.clientWidth) * this.length);
      event.preventDefault();
    }, { passive: false });
    $("pan").addEventListener("input", () => this.look($("pan").value * (data.duration - this.length)));
    $("pan").addEventListener("pointerup", () => element.focus({ preventScroll: true }));
    new ResizeObserver(() => this.draw()).observe(element);
    matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => this.draw());
  }

  // `reach` is how many widths of the timeline the pointer may stray beyond it.
  pointedAt(event, reach = 0) {
    const share = (event.clientX - this.element.getBoundingClientRect().left) / this.element.clientWidth;
    const seconds = this.start + clamp(share, -reach, 1 + reach) * this.length;
    return reach ? seconds : clamp(seconds, 0, this.data.duration - 2 * INTO_FRAME_SECONDS);
  }

  // While it lasts, the player shows where it is sent and goes nowhere by itself.
  drag(down, onMove, onEnd) {
    const { element, player } = this;
    element.setPointerCapture(down.pointerId);
    player.held = true;
    element.onpointermove = onMove;
    element.onpointerup = element.onpointercancel = (event) => {
      element.onpointermove = element.onpointerup = element.onpointercancel = null;
      player.held = false;
      onEnd(event.type === "pointercancel", event);
    };
  }

  shows(seconds) {
    return seconds >= this.start && seconds <= this.start + this.length + INTO_FRAME_SECONDS;
  }

  percent(seconds) {
    return `${((seconds - this.start) / this.length) * 100}%`;
  }

  zoom(factor, around = this.seconds) {
    const { duration } = this.data;
    const length = clamp(this.length / factor, Math.min(NARROWEST_VIEW_SECONDS, duration), duration);
    const share = clamp((around - this.start) / this.length, 0, 1);
    this.length = length;
    this.look(around - share * length);
  }

  look(start) {
    const slack = this.data.duration - this.length;
    this.start = clamp(start, 0, slack);
    $("pan").hidden = $("zoom-out").disabled = slack === 0;
    $("zoom-in").disabled = this.length <= NARROWEST_VIEW_SECONDS;
    $("pan").value = slack && this.start / slack;
    $("pan").style.setProperty("--thumb", `${(this.length / this.data.duration) * 100}%`);
    this.draw();
  }

  moveTo(seconds, shot) {
    // Playback drags the view along only while the user has not panned away from it.
    const leftView = !this.shows(seconds) && (this.shows(this.seconds) || Math.abs(seconds - this.seconds) > 0.5);
    const newShot = shot !== this.shot;
    Object.assign(this, { seconds, shot });
    if (leftView) this.look(seconds - this.length / 4);
    else if (newShot) this.draw();
    this.placePlayhead();
  }

  placePlayhead() {
    $("playhead").hidden = !this.shows(this.seconds);
    $("playhead").style.left = this.percent(this.seconds);
  }

  // The mean over a stretch, from 0 to 1, so that hours of samples do not turn into noise.
  importance(start, end) {
    const { curve } = this;
    const last = curve.length - 1;
    const [from, to] = [start, end].map((seconds) => clamp((seconds / this.data.duration) * last, 0, last));
    if (to - from < 2) {
      const middle = (from + to) / 2, index = Math.min(Math.floor(middle), last - 1);
      return (curve[index] + (curve[index + 1] - curve[index]) * (middle - index)) / 255;
    }
    const points = curve.subarray(Math.round(from), Math.round(to) + 1);
    return points.reduce((sum, point) => sum + point, 0) / points.length / 255;
  }

  // Averaging flattens the curve, so each zoom has its own scale. Panning does not change it.
  importanceRange(reach) {
    if (reach !== this.range?.reach) {
      const { duration } = this.data;
      this.range = { reach, low: 0.45, high: 0.55 };
      for (let seconds = 0; seconds <= duration; seconds += Math.max(reach / 2, duration / this.curve.length)) {
        const value = this.importance(seconds - reach, seconds + reach);
        this.range.low = Math.min(this.range.low, value);
        this.range.high = Math.max(this.range.high, value);
      }
    }
    return this.range;
  }

  draw() {
    const { canvas, element, start, length } = this;
    const width = element.clientWidth, height = element.clientHeight;
    canvas.width = width * devicePixelRatio;
    canvas.height = height * devicePixelRatio;
    const pen = canvas.getContext("2d");
    pen.scale(devicePixelRatio, devicePixelRatio);
    const style = getComputedStyle(element);
    const use = (colour, alpha = 1) => {
      pen.fillStyle = pen.strokeStyle = style.getPropertyValue(`--${colour}`);
      pen.globalAlpha = alpha;
    };
    const x = (seconds) => ((seconds - start) / length) * width;
    const boxes = (spans, top, tall, { gap = 0, thinnest = 0.5, radius = 0 } = {}) => {
      const path = new Path2D();
      for (const [from, to] of spansWithin(spans, start, start + length)) {
        path.roundRect(x(from), top, Math.max(x(to) - x(from) - gap, thinnest), tall, radius);
      }
      return path;
    };
    const lane = height - AXIS_PX - LANE_PX, floor = lane - LANE_GAP_PX;

    const line = new Path2D();
    const reach = (length / width) * 2;
    const { low, high } = this.importanceRange(reach);
    for (let across = 0; across <= width; across++) {
      const seconds = start + (across / width) * length;
      const value = (this.importance(seconds - reach, seconds + reach) - low) / (high - low);
      line.lineTo(across, floor - 4 - value * (floor - 4 - CURVE_TOP_PX));
    }
    const area = new Path2D(line);
    area.lineTo(width, floor);
    area.lineTo(0, floor);
    const paintCurve = (colour, alpha) => {
      use(colour, alpha);
      pen.fill(area);
      use(colour);
      pen.lineWidth = 1.5;
      pen.lineJoin = "round";
      pen.stroke(line);
    };
    paintCurve("curve", 0.18);
    pen.save();
    pen.clip(boxes(this.player.parts, 0, floor));
    pen.clearRect(0, 0, width, floor);
    paintCurve("accent", 0.5);
    pen.restore();

    // Shots too thin to tell apart make one band.
    const apart = spansWithin(this.data.shots, start, start + length).length < width / 5;
    const look = apart ? { gap: 2, radius: 3, thinnest: 1 } : { thinnest: 3 };
    use("curve", 0.38);
    pen.fill(boxes(apart ? this.data.shots : [[0, this.data.duration]], lane, LANE_PX, look));
    use("ink", 0.27);
    if (this.shot) pen.fill(boxes([this.shot], lane, LANE_PX, look));
    // Keep fills the lane and drop strikes it through, so colour is not all that tells them apart.
    const marked = (verdict) => this.marks.filter((mark) => mark[2] === verdict);
    use("keep");
    pen.fill(boxes(marked("keep"), lane, LANE_PX, look));
    use("paper");
    pen.fill(boxes(marked("drop"), lane - 1, LANE_PX + 2, { ...look, radius: 0 }));
    use("drop");
    pen.fill(boxes(marked("drop"), lane + LANE_PX / 2 - 1.5, 3, look));

    use("soft");
    pen.font = `11px ${style.fontFamily}`;
    if (this.data.isReel) this.nameSources(pen, x, width, height);
    else this.writeTimes(pen, x, width, height);
    this.placePlayhead();
    this.onDraw?.();
  }

  writeTimes(pen, x, width, height) {
    const { start, length } = this;
    const step = TICK_STEPS_SECONDS.find((seconds) => x(start + seconds) >= 64) ?? length;
    for (let seconds = Math.ceil(start / step) * step; seconds < start + length; seconds += step) {
      const label = clock(seconds), half = pen.measureText(label).width / 2;
      if (x(seconds) + half <= width) pen.fillText(label, Math.max(x(seconds) - half, 0), height - 4);
    }
  }

  nameSources(pen, x, width, height) {
    for (const [start, end, name] of spansWithin(this.data.sources, this.start, this.start + this.length)) {
      const left = Math.max(x(start), 0), room = Math.min(x(end), width) - left;
      if (room >= 8) pen.fillRect(x(start), height - AXIS_PX + 6, 1, 14);
      if (room < 44) continue;
      let label = lastName(name);
      while (label.length > 6 && pen.measureText(label).width > room - 10) label = `…${label.slice(2)}`;
      if (pen.measureText(label).width <= room - 10) pen.fillText(label, left + 5, height - 4);
    }
  }
}
