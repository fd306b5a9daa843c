const data = await readData();
const { shots } = data;
const sources = data.sources.map(([start, end, name, hasSound, firstFrame], index) => {
  const source = { start, end, name, hasSound, firstFrame };
  if (data.api) {
    source.url = address("source", { page: data.page, index });
    source.convertedUrl = address("piece", { page: data.page, index });
  } else if (location.protocol === "file:" && data.sourceUrls?.[index].startsWith("file:")) {
    // A remote source would need the network, and a page from a web server may not open files.
    source.url = data.sourceUrls[index];
  }
  return [start, end, source];
});
const shotAt = (seconds) => Math.max(lastStartedBy(shots, seconds + INTO_FRAME_SECONDS), 0);
const player = new Player($("player"), sources, showPosition);
const timeline = new Timeline($("timeline"), data, player);
let stills = [], currentStill;

// A reel's times are those within each source.
function placeName(seconds) {
  const { start, name } = player.sourceAt(seconds);
  return `${data.isReel ? `${lastName(name).replace(/\.\w+$/, "")} ` : ""}${clock(seconds - start)}`;
}

// Each picture is [seconds, address]. A part that has none gets an empty tile.
function showParts(parts, videoUrl, pictures) {
  const known = new Map(stills.map((still) => [still.key, still]));
  const byPart = Map.groupBy(pictures, ([seconds]) => Math.max(lastStartedBy(parts, seconds + INTO_FRAME_SECONDS), 0));
  stills = parts.flatMap((part, index) => (byPart.get(index) ?? [[part[0]]]).map(([seconds, url]) => {
    const key = `${part[0]} ${part[1]} ${seconds} ${Boolean(url)}`;
    return known.get(key) ?? { key, seconds, part, element: tile(seconds, part, url) };
  }));
  const focused = document.activeElement;
  $("stills").replaceChildren(...stills.map((still) => still.element));
  if (focused !== document.activeElement) (focused.isConnected ? focused : $("timeline")).focus({ preventScroll: true });
  $("stills").classList.toggle("few", stills.length <= 1.8 * data.aspect);
  $("part-count").textContent = counted(parts.length, "part");
  $("length").textContent = lengthClock(parts.reduce((sum, [start, end]) => sum + end - start, 0));
  player.setParts(parts, videoUrl);
  timeline.draw();
}

function tile(seconds, part, url) {
  const element = copyOf("still"), place = placeName(seconds);
  showName(element.querySelector(".name"), place);
  if (url) element.querySelector("img").src = url;
  const picture = element.querySelector(".picture");
  picture.ariaLabel = `Go to ${place}`;
  picture.onclick = () => {
    player.seek(seconds);
    $("screen").scrollIntoView({ block: "nearest" });
  };
  for (const button of element.querySelectorAll(".mark")) {
    button.ariaLabel = `${button.ariaLabel} at ${place}`;
    button.onclick = () => toggleMark(part, button.value);
  }
  return element;
}

function showPosition() {
  const { seconds, parts, file } = player;
  showShot();
  timeline.moveTo(seconds, shots[shotAt(seconds)]);
  $("timeline").setAttribute("aria-valuenow", Math.floor(seconds));
  for (const button of $("views").children) press(button, button.value === player.view);
  $("views").hidden = !player.canPlaySourceAt(seconds) || !parts.length;
  $("player").hidden = !file;
  $("unplayable").hidden = Boolean(file);
  say($("source-problem"), player.sourceAt(seconds).problem);
  if (!player.video.seeking) $("silenced").hidden = !player.isSilenced;
  $("left-out").hidden = covers(parts, seconds) || (Boolean(file) && file !== player.summary);

  const distance = (still) => Math.abs(still.seconds - seconds);
  const near = stills.filter(({ part }) => part[0] <= seconds && seconds < part[1]);
  const still = near.reduce((a, b) => (distance(b) < distance(a) ? b : a), near[0]);
  if (still !== currentStill) {
    currentStill?.element.removeAttribute("aria-current");
    still?.element.setAttribute("aria-current", true);
    currentStill = still;
    if (still) bringIntoStoryboard(still.element);
  }
  const standIn = !file && still?.element.querySelector("img").src;
  $("stand-in").hidden = !standIn;
  if (standIn) $("stand-in").src = standIn;
  dispatchEvent(new Event("moved"));
}

// Scrolls the storyboard alone, and never under the pointer. scrollIntoView would move the page too.
function bringIntoStoryboard(element) {
  const list = element.parentElement;
  if (list.matches(":hover")) return;
  const top = element.offsetTop - 8;
  list.scrollTop = clamp(list.scrollTop, top + element.offsetHeight + 16 - list.clientHeight, top);
}

function showShot() {
  const index = shotAt(player.seconds), [start, end, score] = shots[index], source = player.sourceAt(start);
  const name = data.isReel ? lastName(source.name) : `Shot ${figure(index + 1)} of ${figure(shots.length)}`;
  const chosen = shareCovered(player.parts, shots[index]);
  const fate = chosen >= NEARLY_ALL ? "chosen" : chosen * (end - start) > INTO_FRAME_SECONDS ? "partly chosen" : "left out";
  const times = `${clock(start - source.start)}–${clock(end - source.start)}`;
  const facts = [times, score !== undefined && `importance ${score.toFixed(2)}`, fate].filter(Boolean).join(" · ");
  say($("shot-name"), name);
  say($("shot-facts"), facts);
  $("timeline").setAttribute("aria-valuetext", `${name}, ${facts}`);
}

// Lands on the shot's first chosen moment if it has one, so that the summary stays in the player.
function goToShot(index) {
  const [start, end] = shots[clamp(index, 0, shots.length - 1)];
  const [part] = spansWithin(player.parts, start + INTO_FRAME_SECONDS, end - INTO_FRAME_SECONDS);
  player.seek(part && player.wanted === "summary" ? Math.max(part[0], start) : start);
}

// To the start of the next or the previous part or mark.
function stepAmong(spans, step) {
  const between = step < 0 && !covers(spans, player.seconds);
  const span = spans[lastStartedBy(spans, player.seconds) + (between ? 0 : step)];
  if (span) player.seek(span[0]);
}

for (const button of document.querySelectorAll("#events button")) {
  button.onclick = () => {
    player.seek(Number(button.value));
    player.play();
    $("screen").scrollIntoView({ block: "nearest" });
  };
}
for (const button of $("views").children) button.onclick = () => player.choose(button.value);
$("previous").onclick = () => goToShot(shotAt(player.seconds) - 1);
$("next").onclick = () => goToShot(shotAt(player.seconds) + 1);
$("zoom-in").onclick = () => timeline.zoom(3);
$("zoom-out").onclick = () => timeline.zoom(1 / 3);

// A page from disk may neither read nor save the files beside it, so it is given copies of all but the video.
for (const link of location.protocol === "file:" ? document.querySelectorAll(".files a") : []) {
  const copy = data.files?.[link.textContent];
  if (copy === undefined) {
    link.target = "_blank";
    link.parentElement.nextElementSibling.append(", opens in a new tab");
  } else {
    link.onclick = (event) => {
      event.preventDefault();
      saveFile(link.download, bytesOf(copy));
    };
  }
}

const shortcuts = {
  " ": () => player.playOrPause(),
  arrowleft: $("previous").onclick,
  arrowright: $("next").onclick,
  "[": () => stepAmong(player.parts, -1),
  "]": () => stepAmong(player.parts, 1),
  s: () => player.choose(player.view === "summary" ? "source" : "summary"),
  "+": $("zoom-in").onclick,
  "=": $("zoom-in").onclick,
  "-": $("zoom-out").onclick,
};
const sliderKeys = { home: () => goToShot(0), end: () => goToShot(Infinity) };
addEventListener("keydown", (event) => {
  const key = event.key.toLowerCase();
  const action = shortcuts[key] ?? (event.target === $("timeline") && sliderKeys[key]);
  const taken = key === " " ? "button, summary, video" : key.startsWith("arrow") && "video, #pan, .grip";
  if (!action || !isShortcut(event) || (taken && event.target.matches(taken))) return;
  event.preventDefault();
  action();
});

// The address may name a moment to play from. The rest of it is the view of all videos that the user came from.
const cameFrom = new URLSearchParams(location.hash.slice(1)), moment = parseFloat(cameFrom.get("at"));
cameFrom.delete("at");
if ($("archive") && cameFrom.size) $("archive").hash = cameFrom;
if (data.source) $("source").textContent = data.source;
offerEarlierMarks(data.source ? [data.source] : []);
showParts(data.parts, data.videoFile, data.stills);
timeline.look(0);
if (moment >= 0) Object.assign(player, { wanted: "source", playing: true });
player.seek(moment >= 0 ? Math.min(moment, data.duration - INTO_FRAME_SECONDS) : (data.parts[0]?.[0] ?? 0));
