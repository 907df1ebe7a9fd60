// The Worker desk, with a window for tests: GET /watch says what its objects have done, and can move their clock.
import worker, { Desk as RealDesk } from "captcha-gate/desk/worker";

const realNow = Date.now;
const objects = new Map();
let skewMs = 0;
Date.now = () => realNow() + skewMs;

export class Desk extends RealDesk {
  #seen;

  constructor(state, env) {
    super(state, env);
    const id = state.id.toString();
    this.#seen = objects.get(id) ?? { name: state.id.name, starts: 0, pictures: 0 };
    this.#seen.starts++;
    objects.set(id, this.#seen);
  }

  async fetch(request) {
    if (!request.url.endsWith("/ring")) return super.fetch(request);
    await this.alarm();
    return new Response();
  }

  webSocketMessage(socket, message) {
    if (typeof message !== "string") this.#seen.pictures++;
    return super.webSocketMessage(socket, message);
  }
}

export default {
  async fetch(request, env) {
    const { pathname, searchParams } = new URL(request.url);
    if (pathname !== "/watch") return worker.fetch(request, env);
    if (searchParams.has("stopClock")) performance.now = () => 0;
    skewMs = Number(searchParams.get("skewMs") ?? skewMs);
    for (const name of searchParams.getAll("ring")) await env.DESK.getByName(name).fetch("https://desk.invalid/ring");
    return Response.json(Object.fromEntries([...objects.values()].map(({ name, ...counts }) => [name, counts])));
  },
};
