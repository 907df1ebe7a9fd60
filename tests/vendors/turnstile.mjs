// A stand-in for Turnstile. Its frame is in a closed shadow root, and its field is beside that, in the light DOM.
import { frame, script } from "./in-browser.mjs";
import { tokens } from "./tokens.mjs";
import { onSend, SUBMIT, vendorWidget } from "./widget.mjs";

function api({ make, optionsOf, callBack, find, hear, whenParsed, newId }) {
  const query = new URL(document.currentScript.src).searchParams;
  const BASE = "https://challenges.cloudflare.com/cdn-cgi/challenge-platform/h/b/turnstile/f/ov2/av0/rch";
  const DEFAULTS = { execution: "render", appearance: "always", retry: "auto", "refresh-expired": "auto" };
  const RETRY_MS = 10_000;
  const widgets = [];

  class Widget {
    id = newId();
    response = "";

    constructor(container, options) {
      Object.assign(this, { container, options: { ...DEFAULTS, ...options } });
      const host = container.appendChild(make("div"));
      this.root = host.attachShadow({ mode: "closed" });
      if (`${options["response-field"]}` !== "false") {
        const name = options["response-field-name"] ?? "cf-turnstile-response";
        this.field = host.appendChild(make("input", { type: "hidden", name, id: `cf-chl-widget-${this.id}_response` }));
      }
      hear(
        () => this.frame,
        (message) => this[message.event]?.(message),
      );
      this.reset();
    }

    reset() {
      this.setResponse("");
      const src = `${BASE}/${this.id}/${this.options.sitekey}/auto/fbE/new/normal?lang=auto`;
      const title = "Widget containing a Cloudflare security challenge";
      this.frame = make("iframe", { src, id: `cf-chl-widget-${this.id}`, title });
      this.show(false);
      this.root.replaceChildren(this.frame);
      this.isRunning = false;
      this.ready = new Promise((resolve) => {
        this.onReady = resolve;
      });
      if (this.options.execution === "render") this.execute();
    }

    show(isShown) {
      const hidden = "width:0;height:0;position:absolute;visibility:hidden";
      this.frame.style.cssText = `border:none;overflow:hidden;${isShown ? "width:300px;height:65px" : hidden}`;
    }

    setResponse(token) {
      this.response = token;
      if (this.field) this.field.value = token;
    }

    async execute() {
      // Even a spent token is given again, until the widget is reset.
      if (this.response) return callBack(this.options.callback, this.response);
      if (this.isRunning) return;
      this.isRunning = true;
      await this.ready;
      if (this.options.appearance === "execute" && this.mode !== "invisible") this.show(true);
      this.frame.contentWindow.postMessage(
        { source: "cloudflare-challenge", widgetId: this.id, event: "execute" },
        "*",
      );
    }

    init({ mode }) {
      this.mode = mode;
      this.show(mode !== "invisible" && this.options.appearance === "always");
      this.onReady();
    }

    interactiveBegin() {
      this.show(true);
    }

    complete({ token }) {
      this.setResponse(token);
      callBack(this.options.callback, token);
    }

    fail({ code }) {
      this.setResponse("");
      callBack(this.options["error-callback"], code);
      if (this.options.retry === "auto") setTimeout(() => this.reset(), RETRY_MS);
    }

    tokenExpired() {
      callBack(this.options["expired-callback"]);
      if (this.options["refresh-expired"] === "auto") this.reset();
    }
  }

  function render(place, given) {
    const widget = new Widget(find(place), optionsOf(find(place), given));
    widgets.push(widget);
    return `cf-chl-widget-${widget.id}`;
  }

  function widgetOf(which) {
    if (which === undefined) return widgets[0];
    const named = widgets.find(({ id }) => which === `cf-chl-widget-${id}`);
    const widget = named ?? widgets.find(({ container }) => container === find(which));
    if (!widget) throw new Error("[Cloudflare Turnstile] Could not find widget for provided container.");
    return widget;
  }

  window.turnstile = {
    render,
    ready: whenParsed,
    execute: (which) => void widgetOf(which).execute(),
    reset: (which) => widgetOf(which).reset(),
    getResponse: (which) => widgetOf(which).response || undefined,
  };
  whenParsed(() => {
    if (query.get("render") !== "explicit")
      for (const element of document.querySelectorAll(".cf-turnstile")) render(element);
    callBack(query.get("onload"));
  });
}

function challenge({ pause, newToken, drawCheckbox }) {
  const [widgetId, key] = location.pathname.split("/rch/")[1].split("/");
  const say = (event, more) => parent.postMessage({ source: "cloudflare-challenge", widgetId, event, ...more }, "*");
  const write = (text) => document.body.replaceChildren(text);

  async function pass() {
    write("Verifying...");
    const token = await newToken(key);
    write("Success!");
    say("complete", { token });
    if (key.includes("brief")) setTimeout(say, 1000, "tokenExpired", { token });
  }

  addEventListener("message", async () => {
    write("Verifying...");
    await pause(1200);
    if (key.startsWith("refuse")) return say("fail", { code: "600010" });
    if (!key.startsWith("tick")) return pass();
    drawCheckbox("Verify you are human", () => {
      say("interactiveEnd");
      pass();
    });
    say("interactiveBegin");
  });
  say("init", { mode: key.startsWith("unseen") ? "invisible" : "managed" });
  setInterval(say, 1000, "food");
}

export const TURNSTILE_FILES = {
  "challenges.cloudflare.com/turnstile/v0/api.js": script(api),
  "challenges.cloudflare.com/cdn-cgi/challenge-platform/": frame("Checking your Browser…", challenge),
};

const API = "https://challenges.cloudflare.com/turnstile/v0/api.js";

const rendered = (options, passed = "") => `<div id="slot"></div><script src="${API}?render=explicit"></script>
  <script>turnstile.render("#slot", { ...${JSON.stringify(options)}, callback(token) { ${passed} } });</script>`;

const MODES = {
  markup: (key, options, passed = "") => `<script src="${API}" async defer></script>
    <script>function passed(token) { ${passed} }</script>
    <div id="slot" class="cf-turnstile" data-sitekey="${key}" data-callback="passed"
      ${Object.entries(options)
        .map(([name, value]) => `data-${name}="${value}"`)
        .join(" ")}></div>`,
  script: (sitekey, options, passed) => rendered({ sitekey, ...options }, passed),
  // The site keeps the token to itself until the form is sent.
  noField: (sitekey, options) => `${rendered({ sitekey, "response-field": false, ...options })}<script>
    addEventListener("formdata", ({ formData }) => formData.set("cf-turnstile-response", turnstile.getResponse()), true)</script>`,
  onSend: (sitekey, options, passed = SUBMIT) => `${rendered({ sitekey, execution: "execute", ...options }, passed)}
    <script>${onSend('turnstile.execute("#slot")')}</script>`,
};

/** `conduct` is "pass", "tick", "unseen" or "refuse", with "-brief" for a token that lasts 1 s. `options` are the widget's own. */
export function turnstile({ mode = "markup", conduct = "pass", options = {}, passed } = {}) {
  const key = tokens.newKey(conduct);
  return vendorWidget({
    key,
    html: () => MODES[mode](key, options, passed),
    tokenIn: ({ body }) => body[options["response-field-name"] ?? "cf-turnstile-response"],
    box: "#slot",
  });
}
