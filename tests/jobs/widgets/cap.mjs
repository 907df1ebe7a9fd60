// The real Cap widget, and its own server.
import { createRequire } from "node:module";
import { setTimeout as sleep } from "node:timers/promises";
import Cap from "@cap.js/server";
import { Router } from "express";
import { clickOn } from "./common.mjs";

const { resolve } = createRequire(import.meta.url);
const FILES = {
  "/cap/widget.js": resolve("@cap.js/widget/cap.min.js"),
  "/cap/solver.wasm": resolve("@cap.js/wasm/browser/cap_wasm_bg.wasm"),
};

/** One for all sites, because each adds listeners to the process. */
const server = new Cap({ noFSState: true });

/** `field` names the token, and `workMs` is how long solving takes. */
export function cap({ field = "cap-token", workMs = 0 } = {}) {
  const routes = Router();
  for (const [path, file] of Object.entries(FILES)) {
    routes.get(path, (_, response) => response.sendFile(file, { dotfiles: "allow" }));
  }
  routes.post("/cap/challenge", async (_, response) => {
    await sleep(workMs);
    response.json(await server.createChallenge({ challengeCount: 2, challengeDifficulty: 1 }));
  });
  routes.post("/cap/redeem", async (request, response) => response.json(await server.redeemChallenge(request.body)));

  return {
    routes,
    html: () => `<script>window.CAP_CUSTOM_WASM_URL = "/cap/solver.wasm"</script><script src="/cap/widget.js"></script>
      <cap-widget data-cap-api-endpoint="/cap/" data-cap-hidden-field-name="${field}"
        data-cap-worker-count="1"></cap-widget>`,
    accepts: async (request) => (await server.validateToken(request.body[field] ?? "")).success,
    async solve(page, frame = page) {
      await frame.waitForFunction(() => document.querySelector("cap-widget")?.shadowRoot?.childElementCount);
      await clickOn(page, frame, "cap-widget", 26);
    },
  };
}
