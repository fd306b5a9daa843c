const KEEP = 1, DROP = 0;
const ARCHIVE_PATIENCE_MS = 8000;

class VideoMarks {
  constructor(source, onChange, onProblem) {
    Object.assign(this, { source, onChange, onProblem, key: MARKS_PREFIX + source });
    this.spans = stored(this.key) ?? [];
    const reread = () => {
      this.spans = stored(this.key) ?? this.spans;
      onChange();
    };
    addEventListener("storage", reread);
    addEventListener("pageshow", reread);
    if (location.protocol === "file:" && !stored(ARCHIVE_KEY)) this.connectToArchive();
  }

  scored(score) {
    return this.spans.filter((span) => span[2] === score);
  }

  // The mark that a shot or part bears as a whole, or undefined.
  of(stretch) {
    return [KEEP, DROP].find((score) => shareCovered(this.scored(score), stretch) >= NEARLY_ALL);
  }

  toggle(stretch, score) {
    const [start, end] = stretch;
    const before = this.spans.filter((span) => span[0] < start).map(([a, b, s]) => [a, Math.min(b, start), s]);
    const after = this.spans.filter((span) => span[1] > end).map(([a, b, s]) => [Math.max(a, end), b, s]);
    this.spans = [...before, ...(this.of(stretch) === score ? [] : [[start, end, score]]), ...after];
    this.onProblem(store(this.key, this.spans) ? "" : "This browser will not store marks. Save them before you leave.");
    this.onChange();
    this.sendToArchive();
  }

  // Firefox gives each file its own storage. So the archive's page is opened in a hidden frame, is sent
  // every change, and answers once it has stored it.
  connectToArchive() {
    this.frame = Object.assign(document.createElement("iframe"), { hidden: true });
    this.frame.src = $("archive").href + COLLECT_HASH;
    this.frame.onload = () => stored(this.key) && this.sendToArchive();
    document.body.append(this.frame);
    addEventListener("message", (event) => {
      if (event.source !== this.frame.contentWindow || event.data !== JSON.stringify(this.spans)) return;
      clearTimeout(this.waiting);
      this.waiting = null;
      $("unsent").hidden = true;
    });
    addEventListener("beforeunload", (event) => this.waiting && event.preventDefault());
  }

  sendToArchive() {
    if (!this.frame) return;
    this.frame.contentWindow.postMessage({ source: this.source, marks: this.spans }, "*");
    this.waiting ??= setTimeout(() => {
      this.waiting = null;
      $("unsent").hidden = false;
    }, ARCHIVE_PATIENCE_MS);
  }
}
