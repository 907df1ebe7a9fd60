// Pages with a widget, and how each target on them stands to it. reCAPTCHA's frame is a stand-in.
import assert from "node:assert/strict";
import { ARTICLE, RECAPTCHA } from "./probed-page.mjs";

export const click = (element) => ({ element });
export const press = (key, element) => ({ element, key });
const fill = (element) => ({ element, gesture: "fill" });

export const FORM = `<a id="link" href="/news">News</a><button id="like">Like</button><p id="words">Words</p>
  <form id="search"><input id="query" name="q"><button id="find">Find</button></form>
  <form id="join"><label id="caption">Email <input id="email"></label><textarea id="message"></textarea>
    <input id="agree" type="checkbox"><label id="agreed" for="agree">I agree to the <a id="terms" href="/terms">terms</a></label>
    <button id="show" type="button">Show password</button><button id="plus" type="button">+</button>
    <button id="reset" type="reset">Start over</button><button id="code" type="button">Send me a code</button>
    ${RECAPTCHA}
    <button id="send"><b id="icon">→</b></button><label id="proxy" for="send">Off you go</label>
    <button id="borrowed" form="search">Find</button></form>
  <input id="outside" form="join"><button id="remote" form="join">Finish</button>`;

const shadow = (inside) => `<template shadowrootmode="open">${inside}</template>`;
const SLOTTED = shadow("<button><slot></slot></button>");

/** Each page, then each target with its relation to the page's first widget. */
// biome-ignore format: one case a line
export const PAGES = {
  "a form among other things": [FORM, [
    [click("#link"), "elsewhere"], [click("#like"), "elsewhere"], [click("#words"), "elsewhere"],
    [click("#find"), "elsewhere"], [press("Enter", "#query"), "elsewhere"], [click("#borrowed"), "elsewhere"],
    [click("#email"), "fills"], [fill("#email"), "fills"], [click("#caption"), "fills"], [press("a", "#email"), "fills"],
    [press(" ", "#email"), "fills"], [press("Enter", "#message"), "fills"], [click("#agreed"), "fills"],
    [press("Space", "#agree"), "fills"], [click("#terms"), "elsewhere"], [press("Enter", "#terms"), "elsewhere"],
    [click("#show"), "fills"], [click("#plus"), "fills"], [click("#reset"), "fills"], [fill("#outside"), "fills"],
    [press("Tab", "#send"), "elsewhere"], [press("PageDown", "#email"), "elsewhere"],
    [{ element: "#send", gesture: "hover" }, "fills"], [{ element: "iframe", gesture: "hover" }, "fills"],
    [click("#send"), "sends"], [click("#icon"), "sends"], [click("#proxy"), "sends"], [click("#code"), "sends"],
    [press("Enter", "#email"), "sends"], [press("NumpadEnter", "#agree"), "sends"], [press("Space", "#send"), "sends"],
    [press("CTRL+Enter", "#message"), "sends"], [click("#remote"), "sends"], [press("Enter", "#outside"), "sends"],
    [click("iframe"), "widget"], [click(".g-recaptcha"), "widget"],
    [click("#nothing"), null], [click("button"), null], [click("<<junk"), null], [press("Enter", "#nothing"), null],
    [fill("#nothing"), "fills"], [{ gesture: "fill" }, "fills"], [press("Tab", "#nothing"), "elsewhere"],
  ]],
  "a form that only a script sends": [
    `<form><input id="email"><button id="eye" type="button" aria-pressed="false">◉</button>${RECAPTCHA}
      <a id="go" href="#">Lähetä</a></form><button id="like">Like</button>`,
    [[click("#go"), "sends"], [click("#eye"), "fills"], [click("#like"), "elsewhere"]],
  ],
  "a form whose button is in the dialog's footer": [
    `<nav><button id="menu">☰</button></nav><div role="dialog"><form><input>${RECAPTCHA}</form>
      <footer><button id="cancel">Cancel</button><button id="ok">OK</button></footer></div>`,
    [[click("#ok"), "sends"], [click("#cancel"), "fills"], [click("#menu"), "elsewhere"]],
  ],
  "a box with no form": [
    `<div><input id="place"><button id="go">Go</button></div><p><button id="cart">Add to cart</button></p>
      <div><p><input id="email"><button id="show">Show</button></p><div>${RECAPTCHA}</div><button id="join">Join us</button>
      <a id="link" href="/privacy">Privacy</a></div>`,
    [[click("#join"), "sends"], [press("Enter", "#email"), "sends"], [fill("#email"), "fills"], [click("#show"), "fills"],
      [click("#link"), "elsewhere"], [click("#go"), "elsewhere"], [press("Enter", "#place"), "elsewhere"], [click("#cart"), "elsewhere"]],
  ],
  "a box whose button is a styled div": [
    `<div><input id="place"><button id="go">Go</button></div><div><input>${RECAPTCHA}<div id="quote" class="btn">Get my quote</div></div>`,
    [[click("#quote"), "sends"], [click("#go"), "elsewhere"]],
  ],
  "a flat page with no form": [
    `<header><button id="menu">☰</button></header><form><input name="q"><button id="find">Find</button></form>
      <input id="email">${RECAPTCHA}<div id="send">Send</div><span id="pointer" style="cursor:pointer">➤</span>`,
    [[click("#send"), "sends"], [click("#pointer"), "sends"], [press("Enter", "#email"), "sends"], [click("#menu"), "elsewhere"], [click("#find"), "elsewhere"]],
  ],
  "a form around the whole page": [
    `<form><h1>Shop</h1><div><input id="place"><button id="go">Go</button></div>${ARTICLE}<input id="cart" type="submit" value="Buy">
      <div><input id="email">${RECAPTCHA}<input id="join" type="submit" value="Join"></div></form>`,
    [[click("#join"), "sends"], [press("Enter", "#email"), "sends"], [click("#go"), "elsewhere"], [press("Enter", "#place"), "elsewhere"], [click("#cart"), "elsewhere"]],
  ],
  "a long form that is its whole page": [
    `<form><h1>Apply</h1><fieldset><input id="name"></fieldset><fieldset><input>${RECAPTCHA}</fieldset>
      <footer><button id="send">Apply</button></footer></form>`,
    [[press("Enter", "#name"), "sends"], [click("#send"), "sends"]],
  ],
  "a picture and its answer box": [
    `<form><input id="email"><img id="captcha" width="150" height="50" alt="captcha" style="display:block"><input id="guess" name="guess"><button>Go</button></form>`,
    [[fill("#guess"), "widget"], [press("a", "#guess"), "widget"], [press("Enter", "#guess"), "sends"], [click("#captcha"), "widget"], [fill("#email"), "fills"]],
  ],
  "links that act as buttons, and buttons that only open something": [
    `<a id="jump" href="#join">Sign up</a><a id="route" href="#/login">Log in</a>
      <form id="join"><input>${RECAPTCHA}<button id="hint" aria-expanded="false">?</button><button id="row" type="button">Add a row</button>
      <button id="shut" formmethod="dialog">×</button><a id="zero" href="#0">Send</a>
      <a id="inline" href="/sent" onclick="this.closest('form').submit(); return false">Off you go</a></form>`,
    [[click("#zero"), "sends"], [click("#inline"), "sends"], [click("#jump"), "elsewhere"], [click("#route"), "elsewhere"],
      [click("#hint"), "fills"], [click("#row"), "fills"], [click("#shut"), "fills"]],
  ],
  "a form of components": [
    `<form><x-input id="email">${shadow("<input>")}</x-input>${RECAPTCHA}
      <x-button id="help">${SLOTTED}Help</x-button><x-button id="other">${SLOTTED}Lisää</x-button>
      <x-button id="send" type="submit">${SLOTTED}Lähetä</x-button><app-button id="wrapper"><button>Go</button></app-button></form>`,
    [[click("#send"), "sends"], [click("#wrapper"), "sends"], [press("Enter", "#email"), "sends"], [click("#email"), "fills"],
      [click("#help"), "fills"], [click("#other"), "fills"]],
  ],
  "an invisible widget on the form's button": [
    '<form><input><button id="send" class="g-recaptcha" data-sitekey="k">Go</button></form>',
    [[click("#send"), "sends"]],
  ],
};

/** `read` takes targets, and gives what the core makes of the page with them. */
export async function assertRelations(cases, read) {
  const { targets } = await read(cases.map(([target]) => target));
  const told = (relation, index) => `${JSON.stringify(cases[index][0])} ${relation}`;
  assert.deepEqual(
    targets.map((relations, index) => told(relations?.[0] ?? null, index)),
    cases.map(([, relation], index) => told(relation, index)),
  );
}
