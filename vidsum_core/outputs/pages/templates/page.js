const $ = (id) => document.getElementById(id);
const clamp = (value, lowest, highest) => Math.min(Math.max(value, lowest), highest);
const figure = (count) => count.toLocaleString("en");
const counted = (count, noun) => `${figure(count)} ${noun}${count === 1 ? "" : "s"}`;
const press = (button, pressed) => button.setAttribute("aria-pressed", pressed);
const copyOf = (template) => $(template).content.firstElementChild.cloneNode(true);
const lastName = (path) => path.slice(path.lastIndexOf("/") + 1);
const bytesOf = (base64) => Uint8Array.from(atob(base64), (character) => character.charCodeAt(0));

// The user's paths are not in the page, which may be published, but in a script that is loaded only on this machine.
const isOnThisMachine = ["localhost", "127.0.0.1"].includes(location.hostname) || location.protocol === "file:";
async function readData() {
  const data = JSON.parse($("data").textContent);
  if (isOnThisMachine && !data.api) {
    $("how-to-edit").hidden = false;
    await new Promise((done) => {
      document.head.append(Object.assign(document.createElement("script"), { src: data.pathsScript ?? ".vidsum-paths.js", onload: done, onerror: done }));
    });
  }
  return { ...data, ...globalThis.privatePaths };
}

function clock(seconds) {
  const two = (value) => String(Math.floor(value) % 60).padStart(2, "0");
  if (seconds < 3600) return `${Math.floor(seconds / 60)}:${two(seconds)}`;
  return `${Math.floor(seconds / 3600)}:${two(seconds / 60)}:${two(seconds)}`;
}

// A time is rounded down, as a player does. A length is rounded to the nearest second, and never to nothing.
const lengthClock = (seconds) => clock(seconds && Math.max(Math.round(seconds), 1));

function say(notice, text) {
  if (notice.textContent !== (text || "")) notice.textContent = text || "";
  notice.hidden = !text;
}

// A name that does not fit loses its middle, since cameras' names differ at the end.
function showName(element, name) {
  const letters = [...name], cut = Math.max(letters.length - 12, 0);
  const piece = (text) => Object.assign(document.createElement("span"), { textContent: text.join("") });
  element.replaceChildren(piece(letters.slice(0, cut)), piece(letters.slice(cut)));
  if (element.matches("h2")) element.ariaLabel = name; // or it is read aloud in two pieces
}

function saveFile(name, content) {
  Object.assign(document.createElement("a"), { href: URL.createObjectURL(new Blob([content])), download: name }).click();
}

// Many keyboards need Alt, or Ctrl and Alt, to type a sign such as ].
function isShortcut(event) {
  const isSign = /^[^\p{L}\d ]$/u.test(event.key);
  if (event.metaKey || (event.altKey ? !isSign : event.ctrlKey)) return false;
  return !event.target.matches("input:not([type=range]), select");
}

// After a click, Space should play and not press that button again. So only the keyboard gives these the focus.
addEventListener("focusin", ({ target }) => target.matches?.(":is(button, video, summary):not(:focus-visible)") && target.blur());

// The address holds the view, so the link must not change it.
$("skip").onclick = (event) => {
  event.preventDefault();
  $(event.target.hash.slice(1)).focus();
};
