const PIECES_AHEAD = 3;

// A source that the browser cannot play. The server converts it a piece at a time, just ahead of the playhead.
class ConvertedStream {
  constructor(player, source) {
    Object.assign(this, { player, source, media: new MediaSource(), fetched: new Map() });
    this.url = URL.createObjectURL(this.media);
    this.lastPiece = Math.max(Math.round((source.end - source.start) / data.pieceSeconds) - 1, 0);
    this.media.addEventListener("sourceopen", () => {
      if (this.media.readyState !== "open") return; // the player has moved on
      this.media.duration = source.end - source.start;
      this.buffer = this.media.addSourceBuffer(`video/mp4; codecs="avc1.64001f${source.hasSound ? ", mp4a.40.2" : ""}"`);
      this.fill();
    }, { once: true });
  }

  close() {
    this.buffer = null;
    URL.revokeObjectURL(this.url);
  }

  // The browser throws old pieces away. One that has just come is not asked for again, whatever became of it.
  has(piece) {
    const { buffered } = this.buffer, middle = Math.min((piece + 0.5) * data.pieceSeconds, this.media.duration / 2 + piece * data.pieceSeconds / 2);
    const holds = (_, index) => buffered.start(index) <= middle && middle < buffered.end(index);
    return Array.from({ length: buffered.length }).some(holds) || Date.now() - this.fetched.get(piece) < 5000;
  }

  // In the order in which they will play.
  *wantedPieces() {
    const { parts, view } = this.player, { start, end } = this.source;
    const from = Math.max(this.player.seconds, start);
    const pieceAt = (seconds) => Math.min(Math.floor((seconds - start) / data.pieceSeconds), this.lastPiece);
    yield pieceAt(Math.min(from, end));
    for (const span of view === "summary" ? spansWithin(parts, from, end) : [[from, end]]) {
      // A browser plays on only while it has a little more than it shows.
      for (let piece = pieceAt(Math.max(span[0], from)); piece <= pieceAt(span[1] + 0.5); piece++) yield piece;
    }
  }

  nextPiece() {
    const seen = new Set();
    for (const piece of this.wantedPieces()) {
      if (seen.add(piece).size > PIECES_AHEAD) return;
      if (!this.has(piece)) return piece;
    }
  }

  async fill() {
    if (this.busy) return;
    this.busy = true;
    try {
      for (let piece; this.buffer && (piece = this.nextPiece()) !== undefined; ) {
        const bytes = await (await request(`${this.source.convertedUrl}&piece=${piece}`)).arrayBuffer();
        if (!this.buffer) return;
        this.buffer.timestampOffset = piece * data.pieceSeconds;
        this.buffer.appendBuffer(bytes);
        await new Promise((done) => (this.buffer.onupdateend = done));
        this.fetched.set(piece, Date.now());
        if (this.buffer && this.has(this.lastPiece)) this.media.endOfStream();
      }
    } catch (error) {
      if (this.buffer) this.player.giveUpFile(error.message);
    } finally {
      this.busy = false;
    }
  }
}
