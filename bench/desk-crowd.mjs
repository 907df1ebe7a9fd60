// The load on one desk: agents that wait, and people at work.
import { randomBytes, randomUUID } from "node:crypto";
import { once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { humanHandoff } from "captcha-gate";
import { agentSocket, socketTo } from "../tests/support/desk.mjs";
import { handlerContext } from "../tests/support/handler-context.mjs";

export const PICTURE = randomBytes(60_000);
export const TOUCH_GAP_MS = 500;
const TOUCH = { type: "input", input: { kind: "pointer", phase: "down", x: 1, y: 1 } };
const HOUR_MS = 3_600_000;
const AT_ONCE = 50;
const MAX_TRIES = 60;

/** Opens a socket until `greet` gets an answer on it. As a restarted desk is stormed, it may drop some. */
export async function openAnswered(open, greet) {
  for (let tries = 0; tries < MAX_TRIES; tries++) {
    const peer = open();
    greet?.(peer);
    const answered = new Promise((resolve) => peer.socket.once("message", () => resolve(true)));
    if (await Promise.race([answered, peer.closed.then(() => false)])) return peer;
    await sleep(500);
  }
  throw new Error("the desk did not come back");
}

/** Real handlers on a real connection with its default patience, and no gate or browser behind them. */
export class Waiting {
  links = new Set();
  notices = 0;
  failures = 0;
  #handler;
  #contexts = [];

  constructor(view) {
    const notify = ({ type, liveUrl }) => {
      if (type !== "needed") return;
      this.notices++;
      this.links.add(liveUrl);
    };
    this.#handler = humanHandoff({ view, notify });
  }

  async growTo(count) {
    const add = () => {
      const index = this.#contexts.length;
      const about = { url: `https://shop-${index % 50}.test/checkout`, runId: `run-${index}`, tab: `tab-${index}` };
      const context = handlerContext({ ...about, timeLeftMs: HOUR_MS, fail: () => this.failures++ });
      this.#contexts.push(context);
      return this.#handler(context);
    };
    while (this.#contexts.length < count) {
      await Promise.all(Array.from({ length: Math.min(AT_ONCE, count - this.#contexts.length) }, add));
    }
  }
}

/** Two bare sockets: a viewer that keeps touching, and an agent that answers each touch with a picture. */
export class PersonAtWork {
  /** From each touch to its picture, in ms. */
  times = [];
  link;
  #desk;
  #viewer;
  #room = randomBytes(1).toString("hex");
  #registration = { key: randomUUID(), site: "shop.test", waitedMs: 0, timeLeftMs: HOUR_MS };

  constructor(deskUrl) {
    this.#desk = deskUrl;
  }

  /** After a restart, it fails unless the link is the same, and still this browser's. */
  async connect() {
    const agent = await openAnswered(
      () => agentSocket(this.#desk, { room: this.#room }),
      ({ socket, send }) => socket.once("open", () => send({ type: "register", registration: this.#registration })),
    );
    while (!agent.latest("registered")) await once(agent.socket, "message");
    const link = agent.latest("registered").url;
    const viewer = await openAnswered(() => socketTo(link));
    while (!viewer.latest("state")) await once(viewer.socket, "message");
    if (this.link && !(link === this.link && viewer.latest("state").taken)) throw new Error("a viewer was lost");
    await viewer.takeOver();
    while (!agent.latest("watch")) await once(agent.socket, "message");
    this.link = link;
    this.#registration.resumes = { announced: true, owner: agent.latest("taken").owner };
    agent.socket.removeAllListeners("message").on("message", (data) => {
      if (JSON.parse(data).type === "input") agent.socket.send(PICTURE);
    });
    this.#viewer = viewer;
    void this.#work(viewer);
  }

  leave() {
    this.#viewer.socket.close();
  }

  async #work({ socket, send }) {
    let touchedAt;
    socket.removeAllListeners("message").on("message", (_, isPicture) => {
      if (!isPicture) return;
      this.times.push(performance.now() - touchedAt);
      touchedAt = undefined;
      send({ type: "frame-shown" });
    });
    await sleep(Math.random() * TOUCH_GAP_MS);
    while (socket.readyState === socket.OPEN) {
      if (touchedAt === undefined) send(TOUCH);
      touchedAt ??= performance.now();
      await sleep(TOUCH_GAP_MS);
    }
  }
}
