// Times are rounded, so a seek to a frame's very start could show the frame before it.
const INTO_FRAME_SECONDS = 0.002;
const LONGEST_PLAYED_STEP_SECONDS = 1;
// A file whose clock starts later than this cannot be sought to its end in Chromium.
const LATE_START_SECONDS = 0.1;

// Plays the summary or the sources, and speaks only in seconds of the timeline, where the sources lie end to end.
// Without a file of its own, the summary is the sources with the left-out stretches skipped.
class Player {
  constructor(video, sources, onChange) {
    Object.assign(this, { video, sources, onChange, seconds: 0, playing: false, view: "summary", wanted: "summary" });
    video.addEventListener("error", () => this.giveUpFile());
    video.addEventListener("loadedmetadata", () => video.videoWidth || this.giveUpFile());
    video.addEventListener("timeupdate", () => this.follow());
    // A new file starts at the default speed.
    video.addEventListener("ratechange", () => (video.defaultPlaybackRate = video.playbackRate));
    video.addEventListener("pause", () => video.paused && !video.ended && video.readyState && (this.playing = false));
    video.addEventListener("ended", () => video.ended && this.playing && !this.held && this.goOn(this.file.end));
    video.addEventListener("play", () => {
      if (video.paused) return;
      this.playing = true;
      if (this.finished) this.seek(this.view === "summary" ? this.parts[0][0] : 0);
      cancelAnimationFrame(this.frame);
      const tick = () => {
        this.follow();
        if (!video.paused) this.frame = requestAnimationFrame(tick);
      };
      tick();
    });
  }

  // `url` is that of a video of just these parts, if there is one.
  setParts(parts, url) {
    let join = 0;
    // A reel has one frame rate, so each clip starts at the nearest of its frames.
    const onFrame = (seconds) => (data.frameRate ? Math.ceil(seconds * data.frameRate - 0.499) / data.frameRate : seconds);
    this.joins = parts.map(([start, end]) => [join, (join += end - start)].map(onFrame));
    this.parts = parts;
    if (url !== this.summary?.url) this.summary = { url, origin: 0, end: Infinity };
    if (this.file && this.file !== this.summary && this.file.end === Infinity) this.seek(this.seconds);
  }

  sourceAt(seconds) {
    return this.sources[Math.max(lastStartedBy(this.sources, seconds), 0)][2];
  }

  canPlaySourceAt(seconds) {
    const source = this.sourceAt(seconds);
    return Boolean(source.url) && !source.fails && seconds < (source.soughtUntil ?? Infinity);
  }

  seek(seconds) {
    const chosen = covers(this.parts, seconds), canPlaySource = this.canPlaySourceAt(seconds);
    this.seconds = seconds;
    this.finished = false;
    this.view = canPlaySource && !(chosen && this.wanted === "summary") ? "source" : "summary";
    if (this.view === "summary" && this.summary.url && !this.summary.fails) {
      // A left-out moment that cannot be shown: the player waits at the next part.
      const index = Math.min(lastStartedBy(this.parts, seconds) + (chosen ? 0 : 1), this.parts.length - 1);
      this.show(this.summary, this.joins[index][0] + (chosen ? seconds - this.parts[index][0] : 0));
    } else {
      const source = this.sourceAt(seconds);
      this.show(canPlaySource ? source : null, seconds - source.start);
    }
    this.onChange();
  }

  show(file, fileSeconds) {
    const { video } = this;
    if (file !== this.file) {
      Object.assign(this, { file, loading: {} });
      this.stream?.close();
      this.stream = file?.isConverted ? new ConvertedStream(this, file) : null;
      if (file) video.src = this.stream?.url ?? file.url;
      else video.pause();
      if (file && file.origin === undefined) this.checkFile(file);
    }
    video.classList.toggle("loading", Boolean(file) && file.origin === undefined);
    if (file?.origin === undefined) return;
    video.currentTime = this.sought = file.origin + fileSeconds + INTO_FRAME_SECONDS;
    this.stream?.fill();
    if (this.playing) this.play();
  }

  // Chromium counts time by the file's own clock, and Firefox from zero. The first frame's time tells which.
  async checkFile(file) {
    const { video, loading } = this;
    // A hidden tab shows no frames, and should go on playing.
    const frame = document.hidden || new Promise((done) => video.requestVideoFrameCallback((_, shown) => done(shown)));
    await new Promise((done) => (video.onloadeddata = done));
    const { mediaTime = video.currentTime } = await frame;
    if (loading !== this.loading) return;
    file.origin = Math.max(mediaTime - file.firstFrame, 0);
    const startsLate = file.origin > LATE_START_SECONDS;
    if ((startsLate || this.isSilenced) && file.convertedUrl) return this.giveUpFile();
    if (startsLate) file.soughtUntil = file.start + video.duration - file.origin;
    this.seek(this.seconds);
  }

  // A browser that lacks the sound's codec plays the picture alone, and reports no error.
  get isSilenced() {
    const { video, file } = this;
    const hears = video.mozHasAudio ?? video.webkitAudioDecodedByteCount ?? true;
    return Boolean(file?.hasSound) && video.readyState >= video.HAVE_CURRENT_DATA && !hears;
  }

  giveUpFile(problem) {
    const { file } = this;
    if (!file) return;
    if (file.convertedUrl && !file.isConverted) Object.assign(file, { isConverted: true, origin: 0 });
    else Object.assign(file, { fails: true, problem });
    this.file = undefined;
    this.seek(this.seconds);
  }

  choose(view) {
    this.wanted = view;
    if (view === "source" || covers(this.parts, this.seconds)) return this.seek(this.seconds);
    this.seek((this.parts[lastStartedBy(this.parts, this.seconds) + 1] ?? this.parts[0] ?? [0])[0]);
  }

  play() {
    this.playing = true;
    // A failure to play also arrives as an error event.
    if (this.file?.origin !== undefined) this.video.play().catch((error) => error.name === "NotAllowedError" && this.pause());
  }

  pause() {
    this.playing = false;
    this.video.pause();
  }

  // While a file loads the element is paused, whatever the user has asked for.
  playOrPause() {
    if (this.video.readyState && this.file?.origin !== undefined ? this.video.paused : !this.playing) this.play();
    else this.pause();
  }

  // After a part or a file that ends at `seconds`.
  goOn(seconds) {
    const next = this.view === "summary" ? this.parts : this.sources;
    const start = next[lastStartedBy(next, seconds - INTO_FRAME_SECONDS) + 1]?.[0];
    if (start !== undefined) return this.seek(start);
    this.finished = true;
    this.pause();
  }

  follow() {
    const { video, parts, file } = this;
    if (file?.origin === undefined || video.readyState === 0 || this.held) return;
    if (Math.abs(video.currentTime - this.sought) < INTO_FRAME_SECONDS / 2) return;
    this.sought = NaN;
    const played = video.currentTime - file.origin;
    if (file === this.summary) {
      const index = Math.max(lastStartedBy(this.joins, played), 0);
      this.seconds = Math.min(parts[index][0] + played - this.joins[index][0], parts[index][1] - INTO_FRAME_SECONDS);
    } else {
      const now = clamp(file.start + played, file.start, file.end - INTO_FRAME_SECONDS);
      if (video.seeking) this.finished = false;
      if (this.view === "source" || covers(parts, now)) this.seconds = now;
      else if (!video.paused && Math.abs(now - this.seconds) <= LONGEST_PLAYED_STEP_SECONDS) return this.goOn(now);
      else if (!this.finished) [this.view, this.seconds] = ["source", now];
      this.stream?.fill();
    }
    this.onChange();
  }
}
