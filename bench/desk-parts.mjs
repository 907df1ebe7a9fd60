// What the desk's two benchmarks share.
import { execFileSync } from "node:child_process";
import { setTimeout as sleep } from "node:timers/promises";
import { createGate, humanHandoff } from "captcha-gate";
import { openSite } from "../tests/jobs/site.mjs";
import { altcha } from "../tests/jobs/widgets/altcha.mjs";

export const residentMb = (pid) => Number(execFileSync("ps", ["-o", "rss=", "-p", String(pid)])) / 1024;

export async function openContactSite() {
  const site = await openSite();
  // An empty page would make a picture far smaller than a real site's.
  const text = "<p>We answer every letter within two working days, in the order in which they came.</p>".repeat(12);
  site.page("/", "Contact us", site.form("contact", { widget: altcha() })() + text);
  return site;
}

/** Resolves once the gate waits for a person. */
export function handOff(view, options) {
  return new Promise((resolve) => {
    const notify = ({ liveUrl }) => resolve({ gate, link: liveUrl });
    const gate = createGate({ handler: humanHandoff({ view, notify }), ...options });
    gate.check().catch(() => {});
  });
}

/** Runs in the viewer. Notes the time of each touch and each picture, by one clock, and the bytes received. */
export function instrument() {
  Object.assign(window, { touches: [], pictures: [], sizes: [], bytes: 0 });
  addEventListener("pointerdown", (event) => touches.push(event.timeStamp), true);
  const { drawImage } = CanvasRenderingContext2D.prototype;
  CanvasRenderingContext2D.prototype.drawImage = function (...args) {
    drawImage.apply(this, args);
    pictures.push(performance.now());
  };
  window.WebSocket = class extends WebSocket {
    constructor(...args) {
      super(...args);
      this.addEventListener("message", ({ data }) => {
        bytes += data.size ?? data.length;
        if (data.size !== undefined) sizes.push(data.size);
      });
    }
  };
}

export async function touchToPicture(phone, touch) {
  const before = await phone.page.evaluate(() => pictures.length);
  await touch();
  await sleep(300);
  await phone.page.waitForFunction((count) => pictures.length > count, before);
  return phone.page.evaluate((count) => ({ ms: pictures[count] - touches.at(-1), bytes: sizes[count] }), before);
}

/** Runs in the agent's tab. Covers the widget with a pad that changes its colour at each click, and at nothing else. */
export function addPad(widget) {
  const { x, y, height } = widget.firstElementChild.getBoundingClientRect();
  // The element is as wide as the page, and the viewer zooms to the part that is drawn.
  const width = 200;
  // Inside the widget, so that it is within the link's reach.
  const pad = widget.firstElementChild.appendChild(document.createElement("div"));
  pad.style = `position: fixed; left: ${x}px; top: ${y}px; width: ${width}px; height: ${height}px; user-select: none`;
  pad.style.zIndex = 9;
  let hue = 0;
  pad.onclick = () => {
    hue += 137;
    pad.style.background = `hsl(${hue} 80% 50%)`;
  };
  return { x, y, width, height };
}
