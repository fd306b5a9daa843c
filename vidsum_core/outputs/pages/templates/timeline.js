const TICK_STEPS_SECONDS = [1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 21600, 86400];
const NARROWEST_VIEW_SECONDS = 10;
// From the top: the curve, a lane of shots, and the times.
const CURVE_TOP_PX = 8, LANE_GAP_PX = 6, LANE_PX = 14, AXIS_PX = 22;

// The importance curve with shots, parts and marks, over a stretch of the source that zooms and pans.
class Timeline {
  constructor(element, data, marks, onSeek) {
    Object.assign(this, { element, data, marks, start: 0, length: data.duration, seconds: 0 });
    this.canvas = element.querySelector("canvas");
    this.curve = Uint8Array.from(atob(data.curve), (character) => character.charCodeAt(0));
    const pointedAt = (event) => {
      const share = (event.clientX - element.getBoundingClientRect().left) / element.clientWidth;
      return clamp(this.start + clamp(share, 0, 1) * this.length, 0, data.duration - INTO_FRAME_SECONDS);
    };
    element.addEventListener("pointerdown", (event) => {
      // A finger may be about to scroll the page.
      if (event.button !== 0 || event.pointerType === "touch") return;
      element.setPointerCapture(event.pointerId);
    });
    element.addEventListener("click", (event) => onSeek(pointedAt(event)));
    element.addEventListener("pointermove", (event) => {
      const seconds = pointedAt(event);
      $("pointer").firstChild.textContent = clock(seconds);
      $("pointer").style.setProperty("--place", this.percent(seconds));
      if (element.hasPointerCapture(event.pointerId)) onSeek(seconds);
    });
    element.addEventListener("wheel", (event) => {
      if (event.ctrlKey) this.zoom(Math.exp(-clamp(event.deltaY, -40, 40) / 80), pointedAt(event));
      else if (Math.abs(event.deltaX) <= Math.abs(event.deltaY)) return;
      else this.look(this.start + (event.deltaX / element.clientWidth) * this.length);
      event.preventDefault();
    }, { passive: false });
    $("pan").addEventListener("input", () => this.look($("pan").value * (data.duration - this.length)));
    new ResizeObserver(() => this.draw()).observe(element);
    matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => this.draw());
    this.look(0);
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
    const inView = (time) => time >= this.start && time <= this.start + this.length;
    // Playback drags the view along only while the user has not panned away from it.
    const leftView = !inView(seconds) && (inView(this.seconds) || Math.abs(seconds - this.seconds) > 0.5);
    const newShot = shot !== this.shot;
    Object.assign(this, { seconds, shot });
    if (leftView) this.look(seconds - this.length / 4);
    else if (newShot) this.draw();
    this.placePlayhead();
  }

  placePlayhead() {
    $("playhead").hidden = this.seconds < this.start || this.seconds > this.start + this.length;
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
    pen.clip(boxes(this.data.parts, 0, floor));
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
    use("keep");
    pen.fill(boxes(this.marks.scored(KEEP), lane, LANE_PX, look));
    use("paper");
    pen.fill(boxes(this.marks.scored(DROP), lane - 1, LANE_PX + 2, { ...look, radius: 0 }));
    use("drop");
    pen.fill(boxes(this.marks.scored(DROP), lane + LANE_PX / 2 - 1.5, 3, look));

    use("soft");
    pen.font = `11px ${style.fontFamily}`;
    const step = TICK_STEPS_SECONDS.find((seconds) => x(start + seconds) >= 64) ?? length;
    for (let seconds = Math.ceil(start / step) * step; seconds < start + length; seconds += step) {
      const label = clock(seconds), half = pen.measureText(label).width / 2;
      if (x(seconds) + half <= width) pen.fillText(label, Math.max(x(seconds) - half, 0), height - 4);
    }
    this.placePlayhead();
  }
}
