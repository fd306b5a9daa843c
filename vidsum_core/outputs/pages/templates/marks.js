// A video's marks are [start, end, score] in time order, stored under its source. They name times, not
// shots, so they outlive a run with other settings.
const MARKS_PREFIX = "vidsum:1:marks:";
// Only the archive's page writes this key. A video's page that can read it shares that page's storage.
const ARCHIVE_KEY = "vidsum:1:archive";
const COLLECT_HASH = "#collect-marks";

// A browser may refuse storage or run out of it. The pages say so, and go on working.
function stored(key) {
  try {
    return JSON.parse(localStorage.getItem(key));
  } catch {
    return null;
  }
}

function store(key, value) {
  try {
    localStorage.setItem(key, JSON.stringify(value));
    return true;
  } catch {
    return false;
  }
}

// The name starts with the time, since of two files in a folder of labels the later name counts.
function saveLabels(subject, marksBySource) {
  const cell = (text) => `"${text.replace(/^[=+\-@\t\r]/, "'$&").replaceAll('"', '""')}"`;
  const rows = marksBySource.flatMap(([source, marks]) => marks.map((mark) => [cell(source), ...mark]));
  const text = ["video,start,end,score", ...rows, ""].join("\r\n");
  const link = document.createElement("a");
  link.href = URL.createObjectURL(new Blob([text], { type: "text/csv" }));
  const time = new Date().toISOString().slice(0, 19).replaceAll(":", "");
  link.download = `labels-${time}Z-${subject}.csv`;
  link.click();
}
