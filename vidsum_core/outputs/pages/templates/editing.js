// A change is { marks: [[start, end, verdict or null]], budget }. The server puts it on disk, and answers with the
// new state and with the change that takes it back. The page shows only what the server has said.
const IDLE_POLL_MS = 2000, RENDERING_POLL_MS = 400;
const SHORTEST_PART_SECONDS = 0.1;
const undos = [], redos = [];
let state = {}, queue = Promise.resolve(), unsaved = 0, failure = "", isCutOff = false;
// A range that the user has picked, and the part or range whose edge is being dragged.
let range = null, dragged = null;

const here = { page: data.page, layout: data.state.layout };
const marked = (verdict) => state.marks.filter((mark) => mark[2] === verdict);
const verdictOn = (span) => ["keep", "drop"].find((verdict) => shareCovered(marked(verdict), span) >= NEARLY_ALL);
const spanAt = (spans) => (covers(spans, player.seconds) ? spans[lastStartedBy(spans, player.seconds)] : null);
const target = () => range ?? shots[shotAt(player.seconds)];
const gripped = () => dragged ?? range ?? spanAt(player.parts);

// One request at a time, so that a change is built on the answer to the one before.
function save(work) {
  unsaved++;
  showStatus();
  queue = queue.then(work).then(() => (failure = ""), (error) => (failure = error.message)).then(() => {
    unsaved--;
    showStatus();
  });
}

async function send(change, takeBacks) {
  const answer = await ask("change", here, change);
  takeBacks.push(answer.undo);
  showState(answer.state);
}

function change(build) {
  save(async () => {
    await send(build(), undos);
    redos.length = 0;
  });
}

function takeBack(from, to) {
  save(async () => {
    if (!from.length) return;
    await send(from.at(-1), to);
    from.pop();
  });
}

function toggleMark(span, verdict) {
  change(() => ({ marks: [[span[0], span[1], verdictOn(span) === verdict ? null : verdict]] }));
}

function markTarget(verdict) {
  toggleMark(target(), verdict);
  pick(null);
}

function clearMark() {
  const span = range ?? spanAt(state.marks);
  if (span) change(() => ({ marks: [[span[0], span[1], null]] }));
  pick(null);
}

// What is trimmed off is dropped, or it might be chosen again.
function reshape([oldStart, oldEnd], [start, end]) {
  const marks = [[oldStart, start, "drop"], [end, oldEnd, "drop"], [start, end, "keep"]];
  change(() => ({ marks: marks.filter(([from, to]) => from < to) }));
}

function pick(span) {
  range = span && span[0] < span[1] ? span : null;
  showTarget();
}

function pickFromHere() {
  const { seconds } = player;
  pick([seconds, range?.[1] > seconds ? range[1] : shots[shotAt(seconds)][1]]);
}

function pickToHere() {
  const { seconds } = player;
  pick([range?.[0] < seconds ? range[0] : shots[shotAt(seconds)][0], seconds]);
}

function showState(next) {
  if (next.layout !== here.layout) return location.reload();
  const changed = (key) => JSON.stringify(next[key]) !== JSON.stringify(state[key]);
  const [hasNewParts, hasNewBudget] = [changed("parts") || changed("videoFile"), changed("budget")];
  if (changed("isRendered") && next.isRendered && state.parts) showFiles();
  state = next;
  timeline.marks = state.marks;
  if (hasNewParts) {
    const pictures = state.parts.map(([start, end]) => [start, address("still", { ...here, start, end })]);
    showParts(state.parts, state.videoFile, pictures);
    if (player.playing && player.view === "summary" && !spanAt(state.parts)) player.choose("summary");
    else if (player.view === "summary" && !spanAt(state.parts)) player.seek(player.seconds);
    showPosition();
  }
  if (hasNewBudget) $("budget").value = state.budget;
  $("own-budget").hidden = !state.hasOwnBudget;
  for (const { element, part } of stills) showVerdict(element, part);
  $("previous-mark").disabled = $("next-mark").disabled = !state.marks.length;
  say($("remark"), state.remark);
  showStatus();
  timeline.draw();
}

async function showFiles() {
  const page = new DOMParser().parseFromString(await (await request(location.pathname)).text(), "text/html");
  document.querySelector("footer").replaceWith(page.querySelector("footer"));
}

function showStatus() {
  const { share, error } = state.render, isRendering = share !== null;
  say($("saved"), unsaved ? "Saving…" : failure ? "Not saved" : "Saved");
  $("saved").classList.toggle("failed", Boolean(failure));
  say($("problem"), failure || isCutOff || (error && `Rendering failed: ${error}`));
  $("undo").disabled = !undos.length;
  $("redo").disabled = !redos.length;
  $("render").disabled = isRendering || state.isRendered || !state.parts.length;
  $("render").style.setProperty("--done", `${(share ?? 0) * 100}%`);
  $("render").classList.toggle("busy", isRendering);
  say($("render"), isRendering ? `Rendering ${Math.floor(share * 100)}%` : state.isRendered ? "Rendered" : "Render");
}

function showVerdict(element, span) {
  const verdict = verdictOn(span);
  for (const button of element.querySelectorAll(".mark")) press(button, button.value === verdict);
}

function showTarget() {
  const span = gripped();
  $("grips").hidden = !span;
  $("grips").classList.toggle("range", Boolean(range));
  if (span) {
    $("grips").style.left = timeline.percent(span[0]);
    $("grips").style.width = `${((span[1] - span[0]) / timeline.length) * 100}%`;
    [...$("grips").children].forEach((grip, side) => (grip.hidden = !dragged && !timeline.shows(span[side])));
  }
  say($("target"), range ? `This range of ${(range[1] - range[0]).toFixed(1)} s` : "This shot");
  $("unpick").hidden = !range;
  $("clear").disabled = !(range ? spansWithin(state.marks, ...range).length : spanAt(state.marks));
  showVerdict($("marking"), target());
}

function withEdgeAt(span, side, seconds) {
  const { start, end } = range ? { start: 0, end: data.duration } : player.sourceAt(span[0]);
  if (side === 0) return [clamp(seconds, start, span[1] - SHORTEST_PART_SECONDS), span[1]];
  return [span[0], clamp(seconds, span[0] + SHORTEST_PART_SECONDS, end)];
}

const showEdge = (span, side) => player.seek(side ? span[1] - 2 * INTO_FRAME_SECONDS : span[0]);

// The playhead stays inside, so that the grips stay with this part. The server moves an edge to a frame's.
function moveEdge(span, side, moved) {
  if (range) return pick(moved);
  if (moved[side] !== span[side]) reshape(span, moved);
  queue.then(() => showEdge(spansWithin(player.parts, ...moved).at(-side) ?? moved, side));
}

[...$("grips").children].forEach((grip, side) => {
  grip.onpointerdown = (down) => {
    const span = (dragged = gripped()), from = timeline.pointedAt(down, Infinity);
    player.pause();
    timeline.drag(down, (event) => {
      dragged = withEdgeAt(span, side, span[side] + timeline.pointedAt(event, Infinity) - from);
      showEdge(dragged, side);
    }, (isCancelled) => {
      if (!isCancelled && dragged !== span) moveEdge(span, side, dragged);
      queue.then(() => {
        dragged = null;
        showTarget();
      });
    });
  };
  grip.onkeydown = (event) => {
    const step = { ArrowLeft: -1, ArrowRight: 1 }[event.key] * (event.shiftKey ? 1 : SHORTEST_PART_SECONDS);
    if (!step) return;
    event.preventDefault();
    const span = gripped();
    if (!unsaved) moveEdge(span, side, withEdgeAt(span, side, span[side] + step));
  };
});

timeline.onPick = pick;
timeline.onDraw = showTarget;
addEventListener("moved", showTarget);
for (const button of $("marking").querySelectorAll(".mark")) button.onclick = () => markTarget(button.value);
$("clear").onclick = clearMark;
$("from-here").onclick = pickFromHere;
$("to-here").onclick = pickToHere;
$("unpick").onclick = () => pick(null);
$("previous-mark").onclick = () => stepAmong(state.marks, -1);
$("next-mark").onclick = () => stepAmong(state.marks, 1);
$("undo").onclick = () => takeBack(undos, redos);
$("redo").onclick = () => takeBack(redos, undos);
$("own-budget").onclick = () => change(() => ({ budget: null }));
$("budget").onchange = () => {
  const budget = $("budget").value.trim() || null;
  $("budget").blur();
  change(() => ({ budget }));
  queue.then(() => ($("budget").value = state.budget));
};
$("render").onclick = () => {
  save(async () => showState(await ask("render", here, {})));
  queue.then(pollSoon);
};
Object.assign(shortcuts, {
  k: () => markTarget("keep"),
  d: () => markTarget("drop"),
  c: clearMark,
  i: pickFromHere,
  o: pickToHere,
  escape: $("unpick").onclick,
  ",": $("previous-mark").onclick,
  ".": $("next-mark").onclick,
});
addEventListener("keydown", (event) => {
  if (event.key.toLowerCase() !== "z" || !(event.ctrlKey || event.metaKey) || event.target === $("budget")) return;
  event.preventDefault();
  $(event.shiftKey ? "redo" : "undo").onclick();
});
addEventListener("beforeunload", (event) => unsaved && event.preventDefault());

// Another tab, or a run, may have changed something.
let pollTimer;
function pollSoon() {
  clearTimeout(pollTimer);
  pollTimer = setTimeout(poll, state.render.share === null ? IDLE_POLL_MS : RENDERING_POLL_MS);
}

function poll() {
  if (document.hidden) return;
  queue = queue.then(async () => {
    const next = await ask("state", here);
    isCutOff = false;
    showState(next);
  }).catch((error) => {
    isCutOff = error.message;
    showStatus();
  }).then(pollSoon);
}

document.addEventListener("visibilitychange", poll);
showState(data.state);
pollSoon();
