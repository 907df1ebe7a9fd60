// The stand-ins' code for the browser is written as functions, and sent as text together with these helpers.

/** Makes an element. */
function make(tag, attributes = {}, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.append(...children);
  return element;
}

/** A widget's options, from its container's `data-` attributes and then from those given to `render`. */
function optionsOf(container, given) {
  const data = [...container.attributes].filter(({ name }) => name.startsWith("data-"));
  return { ...Object.fromEntries(data.map(({ name, value }) => [name.slice(5), value])), ...given };
}

/** A callback may be a function or the name of a global one. */
function callBack(callback, ...values) {
  (typeof callback === "string" ? window[callback] : callback)?.(...values);
}

function find(place) {
  return typeof place === "string" ? (document.getElementById(place) ?? document.querySelector(place)) : place;
}

/** Calls `listener` with each message of the frame that `frameOf` gives. */
function hear(frameOf, listener) {
  addEventListener("message", (event) => {
    if (event.isTrusted && event.source && event.source === frameOf()?.contentWindow) listener(event.data);
  });
}

function whenParsed(work) {
  if (document.readyState === "loading") addEventListener("DOMContentLoaded", work);
  else setTimeout(work);
}

const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms));
const newId = () => Math.random().toString(36).slice(2, 7).padEnd(5, "0");
/** For a vendor's frame, which asks its own server. */
const newToken = async (key) => (await fetch(`/issue?key=${key}`, { method: "POST" })).text();

/** Draws a puzzle that fills its frame, with the button that solves it in the middle. */
function drawPuzzle(words, solved) {
  const button = make("button", { style: "position:fixed;inset:35%" }, "Verify");
  button.addEventListener("click", solved, { once: true });
  document.body.replaceChildren(make("p", {}, words), button);
}

/** Draws a box to tick, at the left of its frame. */
function drawCheckbox(words, ticked) {
  const box = make("input", { type: "checkbox", style: "position:fixed;left:12px;top:20px;width:28px;height:28px" });
  box.addEventListener("click", (event) => {
    event.preventDefault();
    ticked();
  });
  document.body.replaceChildren(make("label", { style: "display:block;margin:26px 60px" }, box, words));
}

const HELPERS = { make, optionsOf, callBack, find, hear, whenParsed, pause, newId, newToken, drawPuzzle, drawCheckbox };
const helpers = Object.entries(HELPERS).map(([name, code]) => `${name}: ${code}`);
// The helpers also call each other.
const source = (code) => `(() => { const make = ${make}; (${code})({ ${helpers.join(",\n")} }); })();`;

export const script = (code) => ({ type: "text/javascript", body: source(code) });

export const frame = (title, code) => ({
  type: "text/html",
  body: `<!doctype html><title>${title}</title><body style="background:#fafafa"><script>${source(code)}</script>`,
});
