// Shots, parts and marks are lists of [start, end, score], in seconds of the source and in time order.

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

const covers = (spans, seconds) => seconds < spans[lastStartedBy(spans, seconds)]?.[1];
