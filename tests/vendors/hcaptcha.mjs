// A stand-in for hCaptcha: the checkbox and the invisible kind. Its frames' messages are JSON strings.
import { frame, script } from "./in-browser.mjs";
import { tokens } from "./tokens.mjs";
import { onSend, SUBMIT, vendorWidget } from "./widget.mjs";

function api({ make, optionsOf, callBack, find, hear, whenParsed, newId }) {
  const query = new URL(document.currentScript.src).searchParams;
  const PAGE = "https://newassets.hcaptcha.com/captcha/v1/0a1b2c3/static/hcaptcha.html";
  const AWAY = "position:absolute;left:auto;top:-10000px;z-index:-2147483648;opacity:0;visibility:hidden";
  const OPEN = "position:absolute;left:400px;top:10px;z-index:2147483647;opacity:1;visibility:visible";
  const widgets = new Map();

  class Widget {
    id = `0${newId()}${newId()}`;

    constructor(container, options) {
      const { id } = this;
      this.options = options;
      const isInvisible = options.size === "invisible";
      const src = (name) => `${PAGE}#frame=${name}&id=${id}&host=${location.hostname}&sitekey=${options.sitekey}`;
      this.box = make("iframe", {
        src: src(isInvisible ? "checkbox-invisible" : "checkbox"),
        title: "Widget containing checkbox for hCaptcha security challenge",
        "data-hcaptcha-widget-id": id,
        "data-hcaptcha-response": "",
        style: isInvisible ? "display:none" : "width:302px;height:76px;border:0",
      });
      this.fields = ["g-recaptcha-response", "h-captcha-response"].map((name) =>
        make("textarea", { id: `${name}-${id}`, name, style: "display:none" }),
      );
      container.append(this.box, ...this.fields);

      const style = "border:0;position:relative;z-index:2000000000;width:400px;height:500px";
      this.puzzle = make("iframe", { src: src("challenge"), title: "Main content of the hCaptcha challenge", style });
      this.loaded = new Promise((resolve) => this.puzzle.addEventListener("load", resolve));
      const veil = make("div", { style: "position:fixed;inset:0;background:#fff;opacity:0.05" });
      veil.addEventListener("click", () => this.closed({ event: "challenge-escaped" }));
      this.layer = document.body.appendChild(make("div", {}, make("div", {}, this.puzzle), veil));
      this.show(false);
      for (const part of [this.box, this.puzzle]) {
        hear(
          () => part,
          (text) => this.heard(JSON.parse(text)),
        );
      }
    }

    show(isOpen) {
      this.layer.setAttribute("style", isOpen ? OPEN : AWAY);
      this.layer.setAttribute("aria-hidden", !isOpen);
    }

    tell(part, label) {
      part.contentWindow.postMessage(JSON.stringify({ source: "hcaptcha", label, id: this.id }), "*");
    }

    heard({ label, contents }) {
      if (label === "checkbox-selected") this.execute();
      if (label === "challenge-closed") this.closed(contents);
      if (label !== "challenge-ready") return;
      this.show(true);
      callBack(this.options["open-callback"]);
    }

    closed({ event, response = "" }) {
      this.show(false);
      this.setResponse(response);
      callBack(this.options[event === "challenge-passed" ? "callback" : "close-callback"], response);
    }

    setResponse(response) {
      for (const field of this.fields) field.value = response;
      this.box.setAttribute("data-hcaptcha-response", response);
      this.tell(this.box, response ? "checkbox-tick" : "checkbox-reset");
    }

    async execute() {
      await this.loaded;
      this.tell(this.puzzle, "create-challenge");
    }
  }

  function render(place, given) {
    const widget = new Widget(find(place), optionsOf(find(place), given));
    widgets.set(widget.id, widget);
    return widget.id;
  }

  const widgetOf = (id) => widgets.get(id) ?? [...widgets.values()][0];
  window.hcaptcha = {
    render,
    execute: (id) => void widgetOf(id).execute(),
    reset: (id) => widgetOf(id).setResponse(""),
    getResponse: (id) => widgetOf(id).fields[1].value,
  };
  whenParsed(() => {
    if (query.get("render") !== "explicit")
      for (const element of document.querySelectorAll(".h-captcha")) render(element);
    callBack(query.get("onload"));
  });
}

function part({ pause, newToken, drawCheckbox, drawPuzzle }) {
  const { frame, id, sitekey } = Object.fromEntries(new URLSearchParams(location.hash.slice(1)));
  const say = (label, contents) => parent.postMessage(JSON.stringify({ source: "hcaptcha", label, id, contents }), "*");
  const pass = async () =>
    say("challenge-closed", { event: "challenge-passed", response: await newToken(sitekey), expiration: 120 });
  const untick = () => drawCheckbox("I am human", () => say("checkbox-selected", { manual: true }));
  const ORDERS = {
    "checkbox-reset": untick,
    "checkbox-tick": () => document.body.replaceChildren("✓ I am human"),
    async "create-challenge"() {
      await pause(700);
      if (sitekey.startsWith("pass")) return pass();
      drawPuzzle("Please click each image containing a boat", pass);
      say("challenge-ready", { width: 400, height: 500 });
    },
  };
  if (frame === "checkbox") untick();
  addEventListener("message", ({ data }) => ORDERS[JSON.parse(data).label]());
  addEventListener("keydown", ({ key }) => key === "Escape" && say("challenge-closed", { event: "challenge-escaped" }));
}

export const HCAPTCHA_FILES = {
  "js.hcaptcha.com/1/api.js": script(api),
  "newassets.hcaptcha.com/captcha/v1/": frame("hCaptcha", part),
};

const API = '<script src="https://js.hcaptcha.com/1/api.js"></script>';

const MODES = {
  checkbox: (key) => `${API}<div class="h-captcha" data-sitekey="${key}"></div>`,
  invisible: (key) => `${API}<script>function passed() { ${SUBMIT} } ${onSend("hcaptcha.execute()")}</script>
    <div class="h-captcha" data-sitekey="${key}" data-size="invisible" data-callback="passed"></div>`,
};

/** `conduct` is "pass" or "puzzle". */
export function hcaptcha({ mode = "checkbox", conduct = "puzzle" } = {}) {
  const key = tokens.newKey(conduct);
  return vendorWidget({
    key,
    html: () => MODES[mode](key),
    tokenIn: ({ body }) => body["h-captcha-response"],
    box: 'iframe[src*="frame=checkbox&"]',
    puzzle: 'iframe[src*="frame=challenge"]',
  });
}
