// A press-and-hold widget of our own, in the shape of those in tests/jobs/widgets. The server times the press.
import { Router } from "express";

const SCRIPT = `{
  const button = document.getElementById("hold");
  let timer;
  button.onpointerdown = async () => {
    timer = setTimeout(async () => {
      if ((await fetch("/hold/end", { method: "POST" })).ok) dispatchEvent(new Event("verified"));
    }, HOLD_MS * 1.5);
    await fetch("/hold/start", { method: "POST" });
  };
  button.onpointerup = button.onpointerleave = () => clearTimeout(timer);
}`;

export function pressAndHold(holdMs = 600) {
  let startedAt = Infinity;
  let passed = false;
  const routes = Router()
    .post("/hold/start", (_, response) => {
      startedAt = performance.now();
      response.sendStatus(204);
    })
    .post("/hold/end", (_, response) => {
      passed = performance.now() - startedAt >= holdMs / 2;
      response.sendStatus(passed ? 204 : 400);
    });
  return {
    routes,
    html: () => `<button id="hold" type="button" style="width: 260px; height: 56px">Press &amp; Hold</button>
      <script>${SCRIPT.replace("HOLD_MS", holdMs)}</script>`,
    accepts: async () => passed,
  };
}
