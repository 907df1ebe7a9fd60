// A stand-in for GeeTest 4: `float`, `popup` and `bind`. It draws in the page itself, and reaches its server by script tags.
import { script } from "./in-browser.mjs";
import { tokens } from "./tokens.mjs";
import { onSend, SUBMIT, vendorWidget } from "./widget.mjs";

function api({ make, find, newId, pause, whenParsed }) {
  const suffix = newId();
  const part = (name, style, ...children) =>
    make("div", { class: `geetest_${name}_${suffix} geetest_${name}`, style }, ...children);

  function verify(id) {
    const callback = `geetest_${Date.now()}`;
    return new Promise((resolve) => {
      window[callback] = resolve;
      const src = `https://gcaptcha4.geetest.com/verify?callback=${callback}&captcha_id=${id}`;
      document.head.append(make("script", { src }));
    });
  }

  window.initGeetest4 = ({ captchaId, product = "float" }, ready) => {
    const listeners = {};
    let result;
    const tip = part("tip", "", "Click to verify");
    const button = part("btn_click", "position:absolute;inset:0");
    const submit = part("submit", "position:absolute;inset:35%;background:#6af", "OK");
    const place = product === "float" ? "position:absolute;left:320px;top:0" : "position:fixed;left:400px;top:100px";
    const words = part("text_tips", "", "Select in this order");
    const box = part(
      "box",
      `${place};width:340px;height:380px;background:#fff`,
      words,
      part("window", "height:200px"),
      submit,
    );
    const veil = part("popup_ghost", "position:fixed;inset:0;background:#0002");
    const wrap = part("box_wrap", "display:none", veil, box);
    const holder = part("holder", "position:relative;width:300px;height:50px;border:1px solid #ccc", tip, button);
    const root = part("captcha", "position:relative", ...(product === "bind" ? [wrap] : [holder, wrap]));
    root.classList.add(`geetest_${product}`);

    function show(isOpen) {
      wrap.style.display = isOpen ? "block" : "none";
      root.classList.toggle("geetest_boxShow", isOpen);
    }

    function setResult(value) {
      result = value;
      root.classList.toggle("geetest_lock_success", Boolean(result));
      tip.textContent = result ? "Verification Success" : "Click to verify";
    }

    async function pass() {
      setResult(await verify(captchaId));
      show(false);
      listeners.onSuccess?.();
    }

    async function showCaptcha() {
      if (result) return;
      await pause(product === "bind" ? 700 : 100);
      if (captchaId.startsWith("pass")) pass();
      else show(true);
    }

    button.addEventListener("click", showCaptcha);
    submit.addEventListener("click", pass);
    veil.addEventListener("click", () => {
      show(false);
      listeners.onClose?.();
    });

    const captcha = {
      showCaptcha,
      appendTo: (where) => find(where).append(root),
      getValidate: () => result,
      reset: () => setResult(undefined),
    };
    for (const name of ["onSuccess", "onFail", "onClose"]) {
      captcha[name] = (listener) => {
        listeners[name] = listener;
        return captcha;
      };
    }
    whenParsed(() => {
      if (product === "bind") document.body.append(root);
      ready(captcha);
    });
  };
}

function verified(query) {
  const pass_token = tokens.issue(query.get("captcha_id"));
  const result = { lot_number: pass_token.slice(0, 32), captcha_output: pass_token, pass_token, gen_time: "1" };
  return { type: "text/javascript", body: `${query.get("callback")}(${JSON.stringify(result)})` };
}

export const GEETEST_FILES = {
  "static.geetest.com/v4/gt4.js": script(api),
  "gcaptcha4.geetest.com/verify": verified,
};

/** `mode` is the widget's `product`, and `conduct` is "pass" or "puzzle". A `late` one is made when the form is sent. */
export function geetest({ mode = "float", conduct = "puzzle", late = false } = {}) {
  const key = tokens.newKey(conduct);
  const bound = `${late ? "captcha.showCaptcha();" : onSend("captcha.showCaptcha()")} captcha.onSuccess(() => ${SUBMIT});`;
  return vendorWidget({
    key,
    html: () => `<div id="slot"></div><script src="https://static.geetest.com/v4/gt4.js"></script><script>
      const make = () => initGeetest4({ captchaId: "${key}", product: "${mode}" }, (captcha) => {
        ${mode === "bind" ? bound : 'captcha.appendTo("#slot");'}
        addEventListener("formdata", ({ formData }) => {
          for (const [name, value] of Object.entries(captcha.getValidate() ?? {})) formData.set(name, value);
        }, true);
      });
      ${late ? onSend("setTimeout(make, 500)") : "make()"}</script>`,
    tokenIn: ({ body }) => body.pass_token,
    box: ".geetest_btn_click",
    puzzle: ".geetest_box",
  });
}
