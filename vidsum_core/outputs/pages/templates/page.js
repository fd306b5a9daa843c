const $ = (id) => document.getElementById(id);
const readData = () => JSON.parse($("data").textContent);
const clamp = (value, lowest, highest) => Math.min(Math.max(value, lowest), highest);
const figure = (count) => count.toLocaleString("en");
const counted = (count, noun) => `${figure(count)} ${noun}${count === 1 ? "" : "s"}`;
const press = (button, pressed) => button.setAttribute("aria-pressed", pressed);

function clock(seconds) {
  const two = (value) => String(Math.floor(value) % 60).padStart(2, "0");
  if (seconds < 3600) return `${Math.floor(seconds / 60)}:${two(seconds)}`;
  return `${Math.floor(seconds / 3600)}:${two(seconds / 60)}:${two(seconds)}`;
}

function isShortcut(event) {
  return !(event.ctrlKey || event.metaKey || event.altKey || event.target.matches("input, select"));
}
