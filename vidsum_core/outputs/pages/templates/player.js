// Times are rounded, so a seek to a frame's very start could show the frame before it.
const INTO_FRAME_SECONDS = 0.002;
const LONGEST_PLAYED_STEP_SECONDS = 1;

// Plays the summary or the source, and speaks only in seconds of the source. Without a file of its own,
// the summary is the source with the left-out stretches skipped.
class Player {
  constructor(video, data, onChange) {
    Object.assign(this, { video, data, onChange, parts: data.parts });
    let join = 0;
    this.joins = this.parts.map(([start, end]) => [join, (join += end - start)]);
    // A remote source would need the network, and a page from a server may not open files.
    this.canPlaySource = location.protocol === "file:" && Boolean(data.sourceUrl?.startsWith("file:"));
    this.canPlaySummary = Boolean(data.videoFile);
    this.view = this.wanted = "summary";
    video.addEventListener("error", () => this.giveUpFile());
    video.addEventListener("loadedmetadata", () => video.videoWidth || this.giveUpFile());
    video.addEventListener("timeupdate", () => this.follow());
    video.addEventListener("play", () => {
      if (this.finished) this.seek(this.parts[0][0]);
      cancelAnimationFrame(this.frame);
      const tick = () => {
        this.follow();
        if (!video.paused) this.frame = requestAnimationFrame(tick);
      };
      tick();
    });
  }

  get showsSummaryFile() {
    return Boolean(this.url) && this.url === this.data.videoFile;
  }

  seek(seconds) {
    const chosen = covers(this.parts, seconds);
    this.seconds = seconds;
    this.finished = false;
    this.view = this.canPlaySource && !(chosen && this.wanted === "summary") ? "source" : "summary";
    if (this.view === "summary" && this.canPlaySummary) {
      // A left-out moment that cannot be shown: the player waits at the next part.
      const index = Math.min(lastStartedBy(this.parts, seconds) + (chosen ? 0 : 1), this.parts.length - 1);
      this.show(this.data.videoFile, this.joins[index][0] + (chosen ? seconds - this.parts[index][0] : 0));
    } else {
      this.show(this.canPlaySource ? this.data.sourceUrl : null, seconds);
    }
    this.onChange();
  }

  show(url, fileSeconds) {
    const { video } = this;
    if (url !== this.url) {
      video.autoplay = !video.paused;
      this.url = url;
      if (url) video.src = url;
      else video.pause();
    }
    if (url) video.currentTime = this.sought = fileSeconds + INTO_FRAME_SECONDS;
  }

  choose(view) {
    this.wanted = view;
    if (view === "source" || covers(this.parts, this.seconds)) return this.seek(this.seconds);
    this.seek((this.parts[lastStartedBy(this.parts, this.seconds) + 1] ?? this.parts[0] ?? [0])[0]);
  }

  playOrPause() {
    if (!this.video.paused) this.video.pause();
    // A failure to play also arrives as an error event.
    else if (this.url) this.video.play().catch(() => {});
  }

  follow() {
    const { video, parts } = this;
    const now = video.currentTime;
    if (!this.url || video.readyState === 0 || Math.abs(now - this.sought) < INTO_FRAME_SECONDS / 2) return;
    this.sought = NaN;
    if (this.showsSummaryFile) {
      const index = Math.max(lastStartedBy(this.joins, now), 0);
      this.seconds = Math.min(parts[index][0] + now - this.joins[index][0], parts[index][1] - INTO_FRAME_SECONDS);
    } else if (this.view === "summary" && !covers(parts, now)) {
      const next = parts[lastStartedBy(parts, now) + 1];
      if (video.paused || Math.abs(now - this.seconds) > LONGEST_PLAYED_STEP_SECONDS) {
        if (!this.finished || video.seeking) [this.view, this.seconds, this.finished] = ["source", now, false];
      } else if (next) {
        return this.seek(next[0]);
      } else {
        this.finished = true;
        video.pause();
      }
    } else {
      this.seconds = now;
      this.finished = this.view === "summary" && video.ended;
    }
    this.onChange();
  }

  giveUpFile() {
    if (this.showsSummaryFile) this.canPlaySummary = false;
    else this.canPlaySource = false;
    this.seek(this.seconds);
  }
}
