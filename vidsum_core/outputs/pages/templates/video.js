const data = await readData();
$("source").textContent = data.source;
const { shots, parts } = data;
const shotAt = (seconds) => Math.max(lastStartedBy(shots, seconds + INTO_FRAME_SECONDS), 0);
const stills = [...document.querySelectorAll(".still")].map((element) => {
  const seconds = Number(element.dataset.seconds);
  return { element, seconds, part: Math.max(lastStartedBy(parts, seconds + INTO_FRAME_SECONDS), 0) };
});

const marks = new VideoMarks(data.source, showMarks, (problem) => {
  $("unstored").textContent = problem;
  $("unstored").hidden = !problem;
});
const player = new Player($("player"), data, showPosition);
const timeline = new Timeline($("timeline"), data, marks, (seconds) => player.seek(seconds));
let shotIndex, currentStill;

function showPosition() {
  const { seconds } = player;
  if (shotIndex !== shotAt(seconds)) {
    shotIndex = shotAt(seconds);
    showShot();
  }
  timeline.moveTo(seconds, shots[shotIndex]);
  $("timeline").setAttribute("aria-valuenow", Math.floor(seconds));
  for (const button of $("views").children) press(button, button.value === player.view);
  $("views").hidden = !player.canPlaySource || !parts.length;
  $("player").hidden = !player.url;
  $("unplayable").hidden = Boolean(player.url);
  $("left-out").hidden = !player.showsSummaryFile || covers(parts, seconds);

  const distance = (still) => Math.abs(still.seconds - seconds);
  const nearest = (list) => list.reduce((a, b) => (distance(b) < distance(a) ? b : a), list[0]);
  const part = covers(parts, seconds) ? lastStartedBy(parts, seconds) : null;
  const still = nearest(stills.filter((still) => still.part === part));
  if (still !== currentStill) {
    currentStill?.element.removeAttribute("aria-current");
    still?.element.setAttribute("aria-current", true);
    currentStill = still;
    if (still) bringIntoStoryboard(still.element);
  }
  if (!player.url && stills.length) {
    $("stand-in").src = (still ?? nearest(stills)).element.querySelector("img").src;
    $("stand-in").hidden = false;
  }
}

// Scrolls the storyboard alone, and never under the pointer. scrollIntoView would move the page too.
function bringIntoStoryboard(element) {
  const list = element.parentElement;
  if (list.matches(":hover")) return;
  const top = element.offsetTop - 8;
  list.scrollTop = clamp(list.scrollTop, top + element.offsetHeight + 16 - list.clientHeight, top);
}

function showShot() {
  const [start, end, score] = shots[shotIndex];
  const name = `Shot ${figure(shotIndex + 1)} of ${figure(shots.length)}`;
  const chosen = shareCovered(parts, shots[shotIndex]);
  const fate = chosen >= NEARLY_ALL ? "chosen" : chosen * (end - start) > INTO_FRAME_SECONDS ? "partly chosen" : "left out";
  const facts = `${clock(start)}–${clock(end)} · importance ${score.toFixed(2)} · ${fate}`;
  $("shot-name").textContent = name;
  $("shot-facts").textContent = facts;
  $("timeline").setAttribute("aria-valuetext", `${name}, ${facts}`);
  showMark($("shot"), shots[shotIndex]);
}

function showMark(element, stretch) {
  const mark = marks.of(stretch);
  element.classList.toggle("dropped", mark === DROP);
  for (const button of element.querySelectorAll(".mark")) press(button, Number(button.value) === mark);
}

function showMarks() {
  showShot();
  for (const { element, part } of stills) showMark(element, parts[part]);
  $("save").disabled = !marks.spans.length;
  $("save-label").textContent = `Save ${marks.spans.length ? counted(marks.spans.length, "mark") : "marks"}`;
  timeline.draw();
}

function offerMarks(element, stretch) {
  for (const button of element.querySelectorAll(".mark")) {
    button.addEventListener("click", () => marks.toggle(stretch(), Number(button.value)));
  }
}

// Lands on the shot's first chosen moment if it has one, so that the summary stays in the player.
function goToShot(index) {
  const [start, end] = shots[clamp(index, 0, shots.length - 1)];
  const [part] = spansWithin(parts, start + INTO_FRAME_SECONDS, end - INTO_FRAME_SECONDS);
  player.seek(part && player.wanted === "summary" ? Math.max(part[0], start) : start);
}

function goToPart(step) {
  const between = step < 0 && !covers(parts, player.seconds);
  const part = parts[lastStartedBy(parts, player.seconds) + (between ? 0 : step)];
  if (part) player.seek(part[0]);
}

// A still marks its own part: a fixed camera's one shot may hold every part.
for (const { element, seconds, part } of stills) {
  offerMarks(element, () => parts[part]);
  element.querySelector(".picture").addEventListener("click", () => {
    player.seek(seconds);
    $("screen").scrollIntoView({ block: "nearest" });
  });
}
for (const button of document.querySelectorAll("#events button")) {
  button.onclick = () => {
    player.seek(Number(button.value));
    if (player.video.paused) player.playOrPause();
    $("screen").scrollIntoView({ block: "nearest" });
  };
}
offerMarks($("shot"), () => shots[shotIndex]);
for (const button of $("views").children) button.onclick = () => player.choose(button.value);
$("previous").onclick = () => goToShot(shotIndex - 1);
$("next").onclick = () => goToShot(shotIndex + 1);
$("zoom-in").onclick = () => timeline.zoom(3);
$("zoom-out").onclick = () => timeline.zoom(1 / 3);
$("save").onclick = () => saveLabels(data.name, [[data.source, marks.spans]]);
// After a click with the mouse, Space should play, not press that button again.
document.querySelector("main").addEventListener("click", (event) => {
  if (event.detail && event.target.closest("button")) document.activeElement.blur();
});

const shortcuts = {
  " ": () => player.playOrPause(),
  arrowleft: $("previous").onclick,
  arrowright: $("next").onclick,
  "[": () => goToPart(-1),
  "]": () => goToPart(1),
  k: () => marks.toggle(shots[shotIndex], KEEP),
  d: () => marks.toggle(shots[shotIndex], DROP),
  s: () => player.choose(player.view === "summary" ? "source" : "summary"),
  "+": $("zoom-in").onclick,
  "=": $("zoom-in").onclick,
  "-": $("zoom-out").onclick,
};
const sliderKeys = { home: () => goToShot(0), end: () => goToShot(Infinity) };
addEventListener("keydown", (event) => {
  const key = event.key.toLowerCase();
  const action = shortcuts[key] ?? (event.target === $("timeline") && sliderKeys[key]);
  const taken = key === " " ? "button, summary, video" : key.startsWith("arrow") && "video";
  if (!action || !isShortcut(event) || (taken && event.target.matches(taken))) return;
  event.preventDefault();
  action();
});

player.seek(parts[0]?.[0] ?? 0);
showMarks();
