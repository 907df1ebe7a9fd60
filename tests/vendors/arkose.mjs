// A stand-in for Arkose Labs: inline, and in a lightbox. It has no field; the site keeps the token where it likes.
import { cookieOf } from "../jobs/widgets/common.mjs";
import { frame, script } from "./in-browser.mjs";
import { tokens } from "./tokens.mjs";
import { onSend, SUBMIT, vendorWidget } from "./widget.mjs";

function api({ make, callBack, find, hear, whenParsed }) {
  const { src, dataset } = document.currentScript;
  const key = new URL(src).pathname.split("/")[2];
  const LOOKS = {
    hidden: "border:0;width:0;height:0;visibility:hidden;opacity:0",
    inline: "border:0;width:302px;height:290px",
    lightbox: "border:0;position:fixed;inset:0;width:100%;height:100%;z-index:2147483647",
  };
  let config;
  let enforcement;
  let loaded;

  function show(isShown) {
    enforcement.className = isShown ? `show active ${config.mode}` : config.mode;
    enforcement.style.cssText = LOOKS[isShown ? config.mode : "hidden"];
  }

  function draw() {
    enforcement?.parentNode.remove();
    enforcement = make("iframe", {
      src: `https://client-api.arkoselabs.com/v2/4.6.0/enforcement.0a1b2c3d.html#${key}`,
      title: "Verification challenge",
      "aria-label": "Verification challenge",
      "data-e2e": "enforcement-frame",
    });
    loaded = new Promise((resolve) => enforcement.addEventListener("load", resolve));
    show(false);
    (config.mode === "inline" ? find(config.selector) : document.body).append(make("div", {}, enforcement));
    loaded.then(() => callBack(config.onReady));
    if (config.mode === "inline") run();
  }

  async function run() {
    await loaded;
    enforcement.contentWindow.postMessage([], "*");
  }

  // The real frame's messages are not documented, so these mean nothing to others.
  hear(
    () => enforcement,
    ([wasShown, token]) => {
      if (!token) {
        show(true);
        for (const name of ["onShow", "onShown"]) callBack(config[name]);
        return;
      }
      if (!wasShown) callBack(config.onSuppress);
      if (config.mode === "lightbox") show(false);
      callBack(config.onCompleted, { token });
    },
  );

  function setConfig(given) {
    config = { mode: "lightbox", ...given };
    draw();
  }
  whenParsed(() => callBack(dataset.callback, { setConfig, run, reset: draw }));
}

function enforcementFrame({ pause, newToken, drawPuzzle }) {
  const key = location.hash.slice(1);
  async function pass(wasShown) {
    const token = await newToken(key);
    if (wasShown) document.body.replaceChildren("Verification complete!");
    parent.postMessage([wasShown, token], "*");
  }
  addEventListener("message", async () => {
    await pause(700);
    if (key.startsWith("pass")) return pass(false);
    drawPuzzle("Please solve this puzzle so we know you are a real person", () => pass(true));
    parent.postMessage([true], "*");
  });
}

export const ARKOSE_FILES = {
  "client-api.arkoselabs.com/v2/4.6.0/enforcement.": frame("Authentication", enforcementFrame),
  "client-api.arkoselabs.com/v2/": script(api),
};

/**
 * `conduct` is "pass" or "puzzle". The site keeps the token in the hidden `field`, or else in a cookie.
 * A `late` lightbox is set up only when the form is sent.
 */
export function arkose({ mode = "inline", conduct = "puzzle", field = "arkose_labs_token", late = false } = {}) {
  const key = tokens.newKey(conduct);
  const keep = field ? `document.forms[0].${field}.value = token;` : 'document.cookie = "arkoseToken=" + token;';
  const isInline = mode === "inline";
  return vendorWidget({
    key,
    html: () => `<div id="slot"></div>${field ? `<input type="hidden" name="${field}">` : ""}<script>
      function setUp(enforcement) {
        const configure = () => enforcement.setConfig({ mode: "${mode}", selector: "#slot",
          onCompleted({ token }) { ${keep} ${isInline ? "" : SUBMIT} } });
        ${late ? onSend("setTimeout(() => { configure(); enforcement.run(); }, 500)") : "configure();"}
        ${isInline || late ? "" : onSend("enforcement.run()")}
      }</script><script src="https://client-api.arkoselabs.com/v2/${key}/api.js" data-callback="setUp"></script>`,
    tokenIn: (request) => (field ? request.body[field] : cookieOf(request, "arkoseToken")),
    puzzle: "iframe.show",
  });
}
