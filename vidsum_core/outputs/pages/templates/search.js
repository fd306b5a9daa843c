// The search for moments. Like the rest of the view it lives in the address: `text`, or `like` and `around`.
let latestSearch;

function hitCard(hit) {
  const element = copyOf("hit");
  const part = (selector) => element.querySelector(selector);
  const view = new URLSearchParams(location.hash.slice(1));
  view.set("at", hit.start);
  part("a").href = `${urlOf(hit.page)}/index.html#${view}`;
  if (hit.picture) part("img").src = hit.picture;
  part("img").onload = ({ target }) => target.classList.toggle("tall", target.naturalHeight > target.naturalWidth);
  part(".badge").textContent = `${clock(hit.start)}–${clock(hit.end)}`;
  showName(part("h2"), lastName(hit.page));
  element.title = hit.page;
  part(".said").textContent = hit.said;
  part(".like").onclick = () => (location.hash = new URLSearchParams({ like: hit.page, around: hit.seconds }));
  press(part(".keep"), hit.isKept);
  part(".keep").onclick = async () => {
    try {
      await ask("keep", { page: hit.page }, { marks: [[hit.start, hit.end, hit.isKept ? null : "keep"]] });
      press(part(".keep"), (hit.isKept = !hit.isKept));
    } catch (error) {
      say($("search-status"), `Not saved: ${error.message}`);
    }
  };
  return element;
}

async function searchMoments() {
  const view = new URLSearchParams(location.hash.slice(1)), search = (latestSearch = {});
  const [text, like, around] = ["text", "like", "around"].map((key) => view.get(key));
  $("moments").hidden = !(text || like);
  $("videos").hidden = !$("moments").hidden;
  $("words").value = text ?? "";
  $("hits").replaceChildren();
  if ($("moments").hidden) return;
  const subject = like ? `like ${lastName(like)} at ${clock(Number(around))}` : `for “${text}”`;
  say($("search-status"), `Searching ${subject}…`);
  $("indexing").hidden = false;
  $("indexing").removeAttribute("value");
  scrollTo(0, 0);
  try {
    let answer = {};
    while (!answer.hits) {
      answer = await ask("search", like ? { page: like, start: around } : { text });
      if (search !== latestSearch) return;
      if (answer.share === null) continue;
      $("indexing").value = answer.share;
      say($("search-status"), `Looking through the videos, which is done only once: ${Math.floor(answer.share * 100)}%`);
    }
    $("hits").replaceChildren(...answer.hits.map(hitCard));
    say($("search-status"), `${answer.hits.length ? counted(answer.hits.length, "moment") : "Nothing was found"} ${subject}`);
  } catch (error) {
    if (search !== latestSearch) return;
    say($("search-status"), `The search failed: ${error.message}`);
  }
  $("indexing").hidden = true;
}

$("find").onsubmit = (event) => {
  event.preventDefault();
  const text = $("words").value.trim(), hash = text ? `#${new URLSearchParams({ text })}` : "";
  if (hash === location.hash) searchMoments();
  else location.hash = hash;
};
$("to-videos").onclick = () => (location.hash = "");
addEventListener("hashchange", searchMoments);
searchMoments();
