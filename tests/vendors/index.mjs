// Stand-ins for five vendors' widgets, written from their scripts and manuals. No real vendor is contacted.
// Each function gives a widget for `site.form`. The browser needs the `browserArgs` of `openVendors()`.
export { arkose } from "./arkose.mjs";
export { geetest } from "./geetest.mjs";
export { hcaptcha } from "./hcaptcha.mjs";
export { recaptcha } from "./recaptcha.mjs";
export { openVendors } from "./server.mjs";
export { turnstile } from "./turnstile.mjs";
