// Shots, parts and marks are lists of [start, end, score], in seconds of the timeline and in time order. A mark has
// its verdict in place of the score.

// The edges of a part and of its shot can differ by a frame.
const NEARLY_ALL = 0.95;

// The index of the last span that starts at or before `seconds`, or -1.
function lastStartedBy(spans, seconds) {
  let low = 0, high = spans.length;
  while (low < high) {
    const middle = (low + high) >> 1;
    if (spans[middle][0] <= seconds) low = middle + 1;
    else high = middle;
  }
  return low - 1;
}

function spansWithin(spans, start, end) {
  const first = Math.max(lastStartedBy(spans, start), 0);
  return spans.slice(first, lastStartedBy(spans, end) + 1).filter((span) => span[1] > start && span[0] < end);
}

// How much of a stretch the spans cover, from 0 to 1.
function shareCovered(spans, [start, end]) {
  const overlaps = spansWithin(spans, start, end).map((span) => Math.min(span[1], end) - Math.max(span[0], start));
  return overlaps.reduce((sum, seconds) => sum + seconds, 0) / (end - start);
}

const covers = (spans, seconds) => seconds < spans[lastStartedBy(spans, seconds)]?.[1];
