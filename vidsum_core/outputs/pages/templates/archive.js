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
// Letters that Unicode does not take apart into a plain one and an accent.
const PLAIN = { ł: "l", ø: "o", đ: "d", ð: "d", ħ: "h", ŧ: "t", ı: "i", ß: "ss", æ: "ae", œ: "oe", þ: "th", ς: "σ" };
const folded = (text) => text.normalize("NFKD").toLowerCase().replace(/[\u0300-\u036f]/g, "").replace(/[^ -~]/g, (letter) => PLAIN[letter] ?? letter);
const urlOf = (path) => path.split("/").map(encodeURIComponent).join("/");

function card(video) {
  const element = copyOf("card");
  const part = (selector) => element.querySelector(selector);
  const slash = video.folder.lastIndexOf("/");
  element.classList.add(video.status);
  element.title = video.path;
  showName(part("h2"), lastName(video.folder));
  showName(part(".place"), video.folder.slice(0, Math.max(slash, 0)));
  part(".error").textContent = video.error ?? "";
  part(".remark").textContent = video.copyOf ? `Copy of ${video.copyOf}` : video.still ? "Nothing happens" : video.active ? `${lengthClock(video.active)} of activity` : "";
  element.classList.toggle("gone", Boolean(video.gone));
  const badges = [
    { partial: "Partial", failed: "Failed" }[video.status],
    video.gone && "Source gone",
    video.marked && "Marked",
  ];
  part(".badge").textContent = badges.filter(Boolean).join(" · ");
  if (video.status === "failed") {
    part("img").remove();
    part(".lengths").remove();
    part(".poster").append(part(".error"));
    return element;
  }
  const folder = urlOf(video.folder);
  part("a").href = `${folder}/index.html${location.hash}`;
  part("img").onerror = (event) => event.target.remove();
  part("img").onload = ({ target }) => target.classList.toggle("tall", target.naturalHeight > target.naturalWidth);
  part("img").src = `${folder}/poster.jpg`;
  part(".lengths span").textContent = lengthClock(video.duration);
  part(".lengths b").textContent = lengthClock(video.summary);
  return element;
}

function showArchive({ roots, paths, reasons, videos: rows }) {
  const pathsByFolder = new Map(paths);
  const videos = rows.map(([folder, status, duration, summary, active, rare]) => {
    const path = pathsByFolder.get(folder) ?? folder;
    return { folder, path: typeof path === "number" ? roots[path] + folder : path, status, duration, summary, active, ...rare };
  });
  offerEarlierMarks(videos.map((video) => video.path));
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
    const hasStatus = (video) => !view.status || video.status === view.status || video[view.status] === true;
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

  function readAddress() {
    const address = new URLSearchParams(location.hash.slice(1));
    for (const key in view) view[key] = address.get(key) ?? "";
    $("search").value = view.search;
    $("sort").value = view.sort;
    show();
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
  addEventListener("keydown", (event) => {
    if (event.key !== "/" || !isShortcut(event)) return;
    event.preventDefault();
    $("search").focus();
  });
  addEventListener("hashchange", readAddress);
  readAddress();
}

const data = await readData();
showArchive(data);
