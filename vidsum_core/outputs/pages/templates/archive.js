const CARDS_A_PAGE = 120;
const MOST_REASONS = 8;
const SEVERITY = { ok: 0, partial: 1, failed: 2 };
// Videos arrive sorted by name, and sorting is stable.
const ORDERS = new Map([
  ["longest", (a, b) => b.duration - a.duration],
  ["shortest", (a, b) => (a.duration || Infinity) - (b.duration || Infinity) || 0],
  ["summary", (a, b) => b.summary - a.summary],
  ["active", (a, b) => (b.active ?? -1) - (a.active ?? -1)],
  ["problems", (a, b) => SEVERITY[b.status] - SEVERITY[a.status]],
]);
const KINDS = new Map([["marked", (video) => video.marks.length], ["gone", (video) => video.gone]]);
const folded = (text) => text.normalize("NFD").replace(/[\u0300-\u036f]/g, "").toLowerCase();
const copyOf = (template) => $(template).content.firstElementChild.cloneNode(true);

// In a hidden frame of a video's page: store what it sends, where this page will find it.
function collectMarks() {
  addEventListener("message", ({ source, data }) => {
    if (source !== parent || !store(MARKS_PREFIX + data.source, data.marks)) return;
    parent.postMessage(JSON.stringify(data.marks), "*");
  });
}

function readMarks(videos) {
  const marked = new Set(stored(ARCHIVE_KEY) ? Object.keys(localStorage) : []);
  for (const video of videos) {
    const key = MARKS_PREFIX + video.path;
    video.marks = marked.has(key) ? stored(key) : [];
  }
}

function card(video) {
  const element = copyOf("card");
  const part = (selector) => element.querySelector(selector);
  const slash = video.folder.lastIndexOf("/");
  element.classList.add(video.status);
  element.title = video.path;
  part("h2").textContent = video.folder.slice(slash + 1);
  part(".place").textContent = video.folder.slice(0, Math.max(slash, 0));
  part(".error").textContent = video.error ?? "";
  part(".remark").textContent = video.copyOf ? `Copy of ${video.copyOf}` : video.still ? "Nothing happens" : video.active ? `${clock(Math.ceil(video.active))} of activity` : "";
  element.classList.toggle("gone", Boolean(video.gone));
  const badges = [
    { partial: "Partial", failed: "Failed" }[video.status],
    video.gone && "Source gone",
    video.marks.length && counted(video.marks.length, "mark"),
  ];
  part(".badge").textContent = badges.filter(Boolean).join(" · ");
  if (video.status === "failed") {
    part("img").remove();
    part(".lengths").remove();
    part(".poster").append(part(".error"));
    return element;
  }
  const folder = video.folder.split("/").map(encodeURIComponent).join("/");
  part("a").href = `${folder}/index.html`;
  part("img").onerror = (event) => event.target.remove();
  part("img").onload = ({ target }) => target.classList.toggle("tall", target.naturalHeight > target.naturalWidth);
  part("img").src = `${folder}/poster.jpg`;
  part(".lengths span").textContent = clock(video.duration);
  part(".lengths b").textContent = clock(video.summary);
  return element;
}

function showArchive({ roots, paths, reasons, videos: rows }) {
  const pathsByFolder = new Map(paths);
  const videos = rows.map(([folder, status, duration, summary, active, rare]) => {
    const path = pathsByFolder.get(folder) ?? folder;
    return { folder, path: typeof path === "number" ? roots[path] + folder : path, status, duration, summary, active, ...rare };
  });
  const sorted = new Map();
  // The view lives in the address, so that Back from a video returns to it.
  const view = { search: "", status: "", reason: "", sort: "", still: "", page: "" };

  function change(changes) {
    Object.assign(view, { page: "" }, changes);
    history.replaceState(null, "", `#${new URLSearchParams(Object.entries(view).filter(([, value]) => value))}`);
    show();
  }

  function matching() {
    const order = ORDERS.get(view.sort);
    if (!sorted.has(order)) sorted.set(order, order ? [...videos].sort(order) : videos);
    const words = folded(view.search).split(/\s+/).filter(Boolean);
    const hasStatus = (video) => !view.status || (KINDS.get(view.status)?.(video) ?? video.status === view.status);
    const hasWords = (video) => words.every((word) => (video.text ??= folded(`${video.folder} ${video.error ?? ""}`)).includes(word));
    return sorted.get(order).filter((video) => hasStatus(video) && !(view.still && video.still) && hasWords(video));
  }

  function showReasons(found) {
    const counts = new Map();
    if (SEVERITY[view.status]) {
      for (const { reason } of found) if (reason !== undefined) counts.set(reason, (counts.get(reason) ?? 0) + 1);
    }
    const commonest = [...counts].sort((a, b) => b[1] - a[1]).slice(0, MOST_REASONS);
    $("reasons").hidden = !commonest.length;
    $("reasons").replaceChildren(...commonest.map(([reason, count], place) => {
      const element = copyOf("reason"), button = element.firstChild;
      const chosen = view.reason === String(reason);
      button.firstChild.textContent = figure(count);
      button.lastChild.textContent = reasons[reason];
      press(button, chosen);
      button.onclick = () => {
        change({ reason: chosen ? "" : String(reason) });
        $("reasons").children[place].firstChild.focus();
      };
      return element;
    }));
  }

  function show() {
    let found = matching();
    showReasons(found);
    if (view.reason) found = found.filter((video) => String(video.reason) === view.reason);
    const pages = Math.max(Math.ceil(found.length / CARDS_A_PAGE), 1);
    const page = clamp(parseInt(view.page) || 1, 1, pages);
    const first = (page - 1) * CARDS_A_PAGE, shown = found.slice(first, first + CARDS_A_PAGE);
    $("cards").replaceChildren(...shown.map(card));
    $("nothing").hidden = found.length > 0;
    $("shown").textContent = pages > 1 ? `${figure(first + 1)}–${figure(first + shown.length)} of ${figure(found.length)}` : "";
    $("pages").hidden = pages === 1;
    Object.assign($("page"), { value: page, max: pages });
    $("page-count").textContent = `of ${figure(pages)}`;
    $("previous").disabled = page === 1;
    $("next").disabled = page === pages;
    for (const button of $("statuses").children) press(button, button.value === view.status);
    press($("still"), Boolean(view.still));
  }

  function markedVideos() {
    readMarks(videos);
    return videos.filter((video) => video.marks.length);
  }

  function refresh() {
    const marked = markedVideos();
    const count = marked.reduce((sum, video) => sum + video.marks.length, 0);
    $("save").disabled = !count;
    $("save-label").textContent = count ? `Save ${counted(count, "mark")} of ${counted(marked.length, "video")}` : "Save marks";
    $("marked").hidden = !count;
    $("marked").lastChild.textContent = figure(marked.length);
    show();
  }

  function readAddress() {
    const address = new URLSearchParams(location.hash.slice(1));
    for (const key in view) view[key] = address.get(key) ?? "";
    $("search").value = view.search;
    $("sort").value = view.sort;
    refresh();
  }

  function turnTo(page) {
    change({ page: String(page) });
    document.querySelector("search").scrollIntoView();
    $("cards").querySelector("a[href]")?.focus({ preventScroll: true });
  }

  $("search").oninput = () => change({ search: $("search").value, reason: "" });
  $("sort").onchange = () => change({ sort: $("sort").value });
  for (const button of $("statuses").children) button.onclick = () => change({ status: button.value, reason: "" });
  $("still").onclick = () => change({ still: view.still ? "" : "hidden" });
  $("page").onchange = () => turnTo($("page").value);
  $("previous").onclick = () => turnTo($("page").valueAsNumber - 1);
  $("next").onclick = () => turnTo($("page").valueAsNumber + 1);
  $("save").onclick = () => saveLabels("all", markedVideos().map((video) => [video.path, video.marks]));
  addEventListener("keydown", (event) => {
    if (event.key !== "/" || !isShortcut(event)) return;
    event.preventDefault();
    $("search").focus();
  });
  addEventListener("hashchange", readAddress);
  addEventListener("storage", refresh);
  addEventListener("pageshow", (event) => event.persisted && refresh());
  readAddress();
}

store(ARCHIVE_KEY, true);
if (location.hash !== COLLECT_HASH) showArchive(await readData());
else if (location.protocol === "file:") collectMarks();
