// Connects one turn of a handler to Browser Run's `Cloudflare.*` commands.

import { onAbort, sleep, withTimeout } from "../common/abort.js";
import { field, textOf } from "../common/values.js";
import { asPage } from "../desk/agent/driver.js";
import type { HandlerContext } from "../handlers/contract.js";
import { describeEnd } from "../handlers/endings.js";
import type { LiveLink } from "../handlers/live-view.js";
import { type CdpSession, tell } from "../probe/cdp/session.js";
import { openSession } from "../probe/driver-session.js";

/** Browser Run closes a browser that gets no command for its `keep_alive`, which is at least 10 s. */
const KEEP_ALIVE_MS = 3000;
const MIN_LINK_MS = 60_000;
const MAX_LINK_MS = 3_600_000;
const MAX_HANDOFF_MS = 1_800_000;
/** Browser Run reports its timeout as it does Failed, so the gate's own deadline must come first. */
const MARGIN_MS = 10_000;
const ENDING_MS = 5000;

/** Nothing from the page goes into these. */
const INSTRUCTIONS = {
  first: "Complete the captcha on this page, and press Done. Press Failed if you can't.",
  again: "The last attempt did not pass. Complete the captcha again, and press Done.",
  stillThere: "The page still shows the captcha. Complete it and press Done, or press Failed if you can't.",
};

/** A tab has one handoff at a time, so the next attempt waits until Browser Run has ended the last. */
const endings = new WeakMap<object, Promise<unknown>>();

interface Completion {
  targetId?: string;
  handoffId?: string;
  success?: boolean;
}

class Handoff {
  #targetId: string | undefined;
  /** Set while Browser Run waits for the person. */
  #active: { id: unknown } | undefined;
  #asking: Promise<unknown> | undefined;

  constructor(
    private readonly cdp: CdpSession,
    private readonly context: HandlerContext,
    private readonly deadline: number,
  ) {
    cdp.on("Cloudflare.handoffComplete", (event: Completion) => {
      this.#hear(event).catch((error) => context.signal.aborted || context.fail(error));
    });
  }

  async open(): Promise<LiveLink> {
    const target = field(await this.cdp.send("Target.getTargetInfo"), "targetInfo");
    this.#targetId = textOf(field(target, "targetId"));
    const expiresInMs = Math.min(Math.max(this.#leftMs, MIN_LINK_MS), MAX_LINK_MS);
    // The default mode is DevTools, and the default tab is the newest.
    const view = await this.#send("getLiveView", { mode: "tab", expiresInMs });
    const url = textOf(field(view, "devtoolsFrontendUrl"));
    if (!url) throw new Error("browserRunHandoff: Browser Run gave no link");
    await this.#ask(this.context.attempt > 1 ? INSTRUCTIONS.again : INSTRUCTIONS.first);
    void this.#keepAlive();
    return { url };
  }

  async end(end: string): Promise<void> {
    await this.#asking?.catch(() => {});
    const outcome = { success: end === "cleared" || end === "answered", reason: describeEnd(end) };
    if (this.#active) await this.#send("handoffComplete", outcome).catch(() => {});
    await this.cdp.detach().catch(() => {});
  }

  get #leftMs(): number {
    return Math.ceil(this.deadline - performance.now());
  }

  #ask(instructions: string): Promise<unknown> {
    this.context.signal.throwIfAborted();
    const timeout = Math.max(0, this.#leftMs) + MARGIN_MS;
    const begin = async () => {
      // An agent that was restarted finds its earlier handoff still open.
      if (field(await this.#send("getHandoffState"), "active")) await this.#send("handoffComplete", { success: false });
      const request = { instructions, timeout: timeout <= MAX_HANDOFF_MS ? timeout : undefined };
      this.#active = { id: field(await this.#send("handoff", request), "handoffId") };
    };
    this.#asking = begin();
    return this.#asking;
  }

  /** Each session of the browser hears of every tab's handoffs. */
  async #hear({ targetId, handoffId, success }: Completion): Promise<void> {
    const { context } = this;
    if (!this.#active || targetId !== this.#targetId || (handoffId ?? this.#active.id) !== this.#active.id) return;
    this.#active = undefined;
    if (context.signal.aborted) return;
    if (!success) context.decline();
    else if (!(await context.done())) await this.#ask(INSTRUCTIONS.stillThere);
  }

  async #keepAlive(): Promise<void> {
    const { signal } = this.context;
    for (await sleep(KEEP_ALIVE_MS, signal); !signal.aborted; await sleep(KEEP_ALIVE_MS, signal)) {
      tell(this.cdp, "Browser.getVersion");
    }
  }

  async #send(command: string, params?: object): Promise<unknown> {
    try {
      return await this.cdp.send(`Cloudflare.${command}`, { targetId: this.#targetId, ...params });
    } catch (error) {
      const { message } = error as Error;
      const cause = message.includes("wasn't found") ? "this browser is not one of Browser Run's" : message;
      throw new Error(`browserRunHandoff: ${cause}`);
    }
  }
}

export async function openHandoff(context: HandlerContext, timeLeftMs: number): Promise<LiveLink> {
  const deadline = performance.now() + timeLeftMs;
  const page = asPage(await context.page());
  if (!page) throw new Error("browserRunHandoff: the gate's page must come from playwrightPage or puppeteerPage");
  await endings.get(page);
  const handoff = new Handoff(await openSession(page), context, deadline);
  // A handler that throws ends its turn too.
  onAbort(context.signal, () => {
    const end = () => handoff.end(String(context.signal.reason));
    endings.set(page, withTimeout(ENDING_MS, new AbortController().signal, end));
  });
  return handoff.open();
}
