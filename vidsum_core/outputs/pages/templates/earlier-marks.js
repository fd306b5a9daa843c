// The first release kept marks in the browser, as [start, end, score] under the source's path.
const EARLIER_PREFIX = "vidsum:1:marks:";

// By file name, since the videos may have moved since. The CSV keeps the paths as they were.
function offerEarlierMarks(paths) {
  let found;
  try {
    const keys = Object.keys(localStorage).filter((key) => key.startsWith(EARLIER_PREFIX));
    const here = new Set(keys.length ? paths : []), names = new Set([...here].map(lastName));
    const sources = keys.map((key) => key.slice(EARLIER_PREFIX.length));
    const settled = new Set(sources.filter((source) => here.has(source)).map(lastName));
    found = sources
      .filter((source) => here.has(source) || (names.has(lastName(source)) && !settled.has(lastName(source))))
      .sort()
      .map((source) => [source, JSON.parse(localStorage.getItem(EARLIER_PREFIX + source))]);
  } catch {
    return; // a browser that refuses storage holds none
  }
  const cell = (text) => `"${text.replace(/^[=+\-@\t\r]/, "'$&").replaceAll('"', '""')}"`;
  const rows = found.flatMap(([source, marks]) => marks.map((mark) => [cell(source), ...mark]));
  $("earlier").hidden = !rows.length;
  $("earlier-count").textContent = counted(rows.length, "mark");
  $("save-earlier").onclick = () => {
    // The name starts with the time, since of two files in a folder of labels the later name counts.
    const time = new Date().toISOString().slice(0, 19).replaceAll(":", "");
    saveFile(`labels-${time}Z-marks.csv`, ["video,start,end,score", ...rows, ""].join("\r\n"));
    $("forget-earlier").hidden = false;
  };
  $("forget-earlier").onclick = () => {
    for (const [source] of found) localStorage.removeItem(EARLIER_PREFIX + source);
    $("earlier").hidden = true;
  };
}
