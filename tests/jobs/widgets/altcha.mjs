// The real Altcha widget, and a server that verifies its tokens.
import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { createChallenge, verifySolution } from "altcha-lib";
import { deriveKey } from "altcha-lib/algorithms/pbkdf2";
import { Router } from "express";
import { clickOn, cookieOf } from "./common.mjs";

const SCRIPT = fileURLToPath(import.meta.resolve("altcha"));

/**
 * `auto` and `display` are the widget's own attributes, and `field` names its token. With `cookie` the token goes
 * into a cookie, and the form has no field for it. `workMs` is how long solving takes, `loadMs` how long the script
 * takes to arrive, and `lifeMs` how long a token lasts. The first `failures` attempts end in the error state.
 */
export function altcha(options = {}) {
  const { auto = "off", display = "standard", field = "altcha", cookie, workMs = 0, loadMs = 0, lifeMs } = options;
  const hmacSignatureSecret = randomUUID();
  const configuration = { minDuration: 0, ...(cookie && { setCookie: { name: field, path: "/" } }) };
  const widget = {
    failures: options.failures ?? 0,
    lifeMs,
    routes: Router(),
    html: () => `<script async type="module" src="/altcha/widget.js"></script>
      <altcha-widget challenge="/altcha/challenge" auto="${auto}" display="${display}" name="${field}"
        configuration='${JSON.stringify(configuration)}'></altcha-widget>`,

    async accepts(request) {
      try {
        const token = cookie ? cookieOf(request, field) : request.body[field];
        const { challenge, solution } = JSON.parse(Buffer.from(token, "base64").toString());
        return (await verifySolution({ challenge, solution, deriveKey, hmacSignatureSecret })).verified;
      } catch {
        return false;
      }
    },

    solve: (page, frame = page) => clickOn(page, frame, "altcha-widget input[type=checkbox]"),
  };

  widget.routes.get("/altcha/widget.js", async (_, response) => {
    await sleep(loadMs);
    response.sendFile(SCRIPT, { dotfiles: "allow" });
  });
  widget.routes.get("/altcha/challenge", async (_, response) => {
    await sleep(workMs);
    if (widget.failures-- > 0) return response.sendStatus(503);
    const work = { algorithm: "PBKDF2/SHA-256", cost: 10, counter: 20 };
    const expiresAt = widget.lifeMs && Math.ceil((Date.now() + widget.lifeMs) / 1000);
    response.json(await createChallenge({ ...work, expiresAt, deriveKey, hmacSignatureSecret }));
  });
  return widget;
}
