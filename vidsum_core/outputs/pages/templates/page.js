const $ = (id) => document.getElementById(id);
const clamp = (value, lowest, highest) => Math.min(Math.max(value, lowest), highest);
const figure = (count) => count.toLocaleString("en");
const counted = (count, noun) => `${figure(count)} ${noun}${count === 1 ? "" : "s"}`;
const press = (button, pressed) => button.setAttribute("aria-pressed", pressed);

// The user's paths are not in the page, which may be published, but in a script that is loaded only on this machine.
async function readData() {
  const data = JSON.parse($("data").textContent);
  if (["localhost", "127.0.0.1"].includes(location.hostname) || location.protocol === "file:") {
    await new Promise((done) => {
      document.head.append(Object.assign(document.createElement("script"), { src: ".vidsum-paths.js", onload: done, onerror: done }));
    });
  }
  return { ...data, ...globalThis.privatePaths };
}

function clock(seconds) {
  const two = (value) => String(Math.floor(value) % 60).padStart(2, "0");
  if (seconds < 3600) return `${Math.floor(seconds / 60)}:${two(seconds)}`;
  return `${Math.floor(seconds / 3600)}:${two(seconds / 60)}:${two(seconds)}`;
}

function isShortcut(event) {
  return !(event.ctrlKey || event.metaKey || event.altKey || event.target.matches("input, select"));
}
