// A stand-in for reCAPTCHA: the checkbox, invisible v2 and v3. Its frames' messages mean nothing to others, as Google's don't.
import { frame, script } from "./in-browser.mjs";
import { tokens } from "./tokens.mjs";
import { onSend, SUBMIT, vendorWidget } from "./widget.mjs";

function api({ make, optionsOf, callBack, find, hear, whenParsed, newId }) {
  const query = new URL(document.currentScript.src).searchParams;
  const BASE = "https://www.google.com/recaptcha/api2";
  const AWAY = "visibility:hidden;position:absolute;width:100%;top:-10000px;left:0;opacity:0";
  const OPEN = "visibility:visible;position:absolute;width:100%;top:10px;left:0;opacity:1;z-index:2000000000";
  const BADGE = "width:256px;height:60px;position:fixed;bottom:14px;right:-186px;overflow:hidden";
  const widgets = [];

  class Widget {
    constructor(container, options, number) {
      Object.assign(this, { container, options, fieldId: `g-recaptcha-response${number ? `-${number}` : ""}` });
      hear(
        () => this.anchor,
        (word) => this.heard(word),
      );
      hear(
        () => this.puzzle,
        (word) => this.heard(word),
      );
      this.draw();
    }

    draw() {
      const { sitekey, size = "normal" } = this.options;
      const [width, height] = size === "invisible" ? [256, 60] : [304, 78];
      const [name, src] = [newId(), `${BASE}/anchor?ar=1&k=${sitekey}&hl=en&size=${size}&cb=${newId()}`];
      const plain = { frameborder: 0, scrolling: "no" };
      this.anchor = make("iframe", {
        title: "reCAPTCHA",
        role: "presentation",
        name: `a-${name}`,
        width,
        height,
        src,
        ...plain,
      });
      this.loaded = new Promise((resolve) => this.anchor.addEventListener("load", resolve));
      const named = { name: "g-recaptcha-response", class: "g-recaptcha-response" };
      this.field = make("textarea", { id: this.fieldId, ...named, style: "display:none" });
      const logo = make("div", size === "invisible" ? { class: "grecaptcha-logo" } : {}, this.anchor);
      const look =
        size === "invisible" ? { class: "grecaptcha-badge", style: BADGE } : { style: "width:304px;height:78px" };
      this.container.replaceChildren(make("div", look, logo, this.field), make("iframe", { style: "display:none" }));
      if (this.options.isScored) return;

      const title = "recaptcha challenge expires in two minutes";
      const style = "width:400px;height:500px";
      this.puzzle = make("iframe", {
        title,
        name: `c-${name}`,
        src: `${BASE}/bframe?hl=en&k=${sitekey}`,
        style,
        ...plain,
      });
      const veil = make("div", { style: "position:fixed;inset:0;background:#fff;opacity:0.5" });
      veil.addEventListener("click", () => this.show(false));
      this.layer?.remove();
      const holder = make("div", { style: `margin:0 auto;position:relative;${style}` }, this.puzzle);
      this.layer = document.body.appendChild(make("div", { style: AWAY }, veil, holder));
      this.loaded = Promise.all([this.loaded, new Promise((resolve) => this.puzzle.addEventListener("load", resolve))]);
    }

    show(isOpen) {
      this.layer?.setAttribute("style", isOpen ? OPEN : AWAY);
    }

    heard([isToken, token]) {
      if (!isToken) {
        this.puzzle.contentWindow.postMessage([], "*");
        return this.show(true);
      }
      this.show(false);
      this.field.value = token;
      this.anchor.contentWindow?.postMessage([1], "*");
      this.passed?.(token);
      callBack(this.options.callback, token);
    }

    async execute() {
      await this.loaded;
      this.anchor.contentWindow.postMessage([0], "*");
      return new Promise((resolve) => {
        this.passed = resolve;
      });
    }
  }

  function render(place, given) {
    const element = find(place);
    const options = optionsOf(element, given);
    const isButton = element.matches("button, input");
    const container = isButton ? element.parentNode.insertBefore(make("div"), element) : element;
    const widget = new Widget(container, isButton ? { ...options, size: "invisible" } : options, widgets.length);
    if (isButton) {
      element.addEventListener("click", (event) => {
        event.preventDefault();
        widget.execute();
      });
    }
    return widgets.push(widget) - 1;
  }

  const widgetOf = (id) => widgets[id] ?? widgets[0];
  window.grecaptcha = {
    render,
    ready: whenParsed,
    execute: (id) => widgetOf(id).execute(),
    reset: (id) => widgetOf(id).draw(),
    getResponse: (id) => widgetOf(id).field.value,
  };
  whenParsed(() => {
    const sitekey = query.get("render");
    if (!sitekey) for (const element of document.querySelectorAll(".g-recaptcha")) render(element);
    else if (sitekey !== "explicit")
      render(document.body.appendChild(make("div")), { sitekey, size: "invisible", isScored: true });
    callBack(query.get("onload"));
  });
}

function anchor({ make, pause, newToken, drawCheckbox }) {
  const { k: key, size } = Object.fromEntries(new URLSearchParams(location.search));
  async function check() {
    await pause(size === "invisible" ? 1000 : 200);
    parent.postMessage(key.startsWith("pass") ? [1, await newToken(key)] : [0], "*");
  }
  const ticked = {
    id: "recaptcha-anchor",
    class: "recaptcha-checkbox-checked",
    role: "checkbox",
    "aria-checked": true,
  };
  if (size === "invisible") document.body.append(make("p", {}, "protected by reCAPTCHA"));
  else drawCheckbox("I'm not a robot", check);
  addEventListener("message", ({ data: [hasPassed] }) => {
    if (!hasPassed) check();
    else if (size !== "invisible") document.body.replaceChildren(make("span", ticked, "✓"), " I'm not a robot");
  });
}

function bframe({ make, newToken, drawPuzzle }) {
  const key = new URLSearchParams(location.search).get("k");
  addEventListener("message", () => {
    const solved = async () => parent.postMessage([1, await newToken(key)], "*");
    if (!key.startsWith("refuse")) return drawPuzzle("Select all images with bicycles", solved);
    document.body.replaceChildren(
      make("div", { class: "rc-doscaptcha-header-text" }, "Try again later"),
      make("div", { class: "rc-doscaptcha-body-text" }, "Your network may be sending automated queries."),
    );
  });
}

export const RECAPTCHA_FILES = {
  "www.google.com/recaptcha/api.js": script(api),
  "www.google.com/recaptcha/api2/anchor": frame("reCAPTCHA", anchor),
  "www.google.com/recaptcha/api2/bframe": frame("reCAPTCHA", bframe),
};

const API = "https://www.google.com/recaptcha/api.js";
const load = (query = "") => `<script src="${API}${query}" async defer></script>`;

/** How sites put it on a form. `passed` is the site's code for the callback. */
const MODES = {
  checkbox: (key, passed = "") => `${load()}<script>function passed() { ${passed} }</script>
    <div class="g-recaptcha" data-sitekey="${key}" data-callback="passed"></div>`,
  invisible: (key, passed = SUBMIT) => `<script src="${API}"></script>
    <script>function passed() { ${passed} } ${onSend("grecaptcha.execute()")}</script>
    <div class="g-recaptcha" data-sitekey="${key}" data-size="invisible" data-callback="passed"></div>`,
  button: (key, passed = SUBMIT) => `<script src="${API}"></script><script>function passed() { ${passed} }</script>
    <button id="bound" class="g-recaptcha" data-sitekey="${key}" data-callback="passed">Send now</button>`,
  score: (key) => `<script src="${API}?render=${key}"></script><input type="hidden" name="token"><script>
    ${onSend(`grecaptcha.execute("${key}", { action: "send" }).then((token) => { event.target.token.value = token; ${SUBMIT} })`)}
    </script>`,
  // As Magento does it: nothing is loaded until a field has the focus.
  onFocus: (key) => `<div id="recaptcha-f9-wrapper"><div class="g-recaptcha" id="recaptcha-f9"></div></div>
    <input type="hidden" name="token"><script>
    const form = document.forms[0];
    const drawn = new Promise((resolve) => { window.loaded = resolve }).then(() => grecaptcha.render("recaptcha-f9",
      { sitekey: "${key}", size: "invisible", callback(token) { form.token.value = token; form.submit() } }));
    form.addEventListener("focusin", () => document.head.append(Object.assign(document.createElement("script"),
      { src: "${API}?onload=loaded&render=explicit" })), { once: true });
    ${onSend("event.submitter.disabled = true; drawn.then(grecaptcha.execute)")}</script>`,
};

/** `conduct` is "pass", "puzzle" or "refuse". */
export function recaptcha({ mode = "checkbox", conduct = "puzzle", passed } = {}) {
  const key = tokens.newKey(conduct);
  return vendorWidget({
    key,
    html: () => MODES[mode](key, passed),
    tokenIn: ({ body }) => body.token ?? body["g-recaptcha-response"],
    box: 'iframe[src*="size=normal"]',
    puzzle: 'iframe[src*="/bframe"]',
  });
}
