// One browser session of a CLI, in its keeper: the gate, and what it tells each command.

import { isDeepStrictEqual } from "node:util";
import { AttachedBrowser } from "../attached/browser.js";
import { BrowserGate, type Gated, type Wait } from "../attached/browser-gate.js";
import { ELSEWHERE } from "../attached/driver.js";
import { OwnBrowser } from "../attached/own-browser.js";
import { CDP_PLACEHOLDER, type GateSettings } from "../attached/settings.js";
import type { Verdict } from "../generated/Verdict.js";
import { AgentBrowserSession } from "./agent-browser-session.js";
import type { Ran, Request, Run } from "./channel.js";
import type { CliDriver, CliSession, Turn } from "./cli.js";
import { END, OBSERVE, type Step } from "./command.js";
import { BLOCKED, STILL_WAITING } from "./exit-codes.js";
import { Notices } from "./notices.js";
import { PlaywrightCliSession } from "./playwright-cli-session.js";

export interface Caller {
  /** Aborts if the command is ended. */
  signal: AbortSignal;
  run(run: Run): Promise<Ran>;
  print(text: string): void;
  say(text: string): void;
}

/** A command that ended in "still waiting". When it comes again, no part of it runs twice. */
interface Unfinished {
  command: string;
  done: Ran[];
  /** The wait was for the page that the last of `done` led to. */
  isAfter: boolean;
}

const OTHER_BROWSER =
  "Captcha gate: this session's browser is not the one that the gate reads. The gate can't tell whether this page " +
  "has a captcha, and can ask nobody. Open the session through captcha-gate exec, or give its address as --cdp-endpoint.";
const KEEP_WAITING = "Run the same command again to keep waiting. Whatever part of it has run will not run twice.";
const ASK_AGAIN = "Put --request-help before the -- to ask again.";
const FLAGS_IGNORED = "captcha-gate exec: somebody is being waited for, so this session keeps its earlier flags.";

/** Any other program is one action, with no known target, on the tab that last navigated. */
const OTHER_CLI: CliSession = {
  driverFor: ({ run, step }) => ({
    placeBefore: async () => ({}),
    placeAfter: async () => ({}),
    element: async () => undefined,
    run: () => run(step),
  }),
};

function exitCodeOf(verdict: Verdict | undefined): number | undefined {
  if (!verdict || verdict.decision === "allow") return undefined;
  return verdict.reasonCode === "captcha_still_waiting" ? STILL_WAITING : BLOCKED;
}

export class Session {
  readonly notices = new Notices();
  readonly #browser: AttachedBrowser;
  #cli: CliSession | undefined;
  #gate: { settings: GateSettings; opening: Promise<BrowserGate> } | undefined;
  #own: Promise<OwnBrowser> | undefined;
  #hasEndpoint = false;
  #hasEnded = false;
  #unfinished: Unfinished | undefined;

  constructor(
    private readonly privateStem: string,
    onBrowserClose: () => void,
  ) {
    this.#browser = new AttachedBrowser(onBrowserClose);
  }

  /** There is nothing left to keep. */
  get isOver(): boolean {
    return this.#hasEnded || !this.#browser.isOpen;
  }

  /** Nothing else would ever close its browser. */
  get ownsBrowser(): boolean {
    return this.#own !== undefined;
  }

  /** Gives the exit code. */
  async serve(given: Request, caller: Caller): Promise<number> {
    const started = performance.now();
    this.#hasEnded = false;
    const gate = await this.#gateFor(given, caller);
    const request = await this.#withBrowser(given);
    const turnFor = (step: Step) => {
      const hasAddress = this.#hasEndpoint || this.ownsBrowser;
      const turn: Turn = { ...caller, request, step, hasAddress };
      const driver = this.#cliFor(request).driverFor(turn);
      return { driver, signal: caller.signal, maxHoldMs: request.maxHoldMs, started };
    };
    if (request.isHelp) {
      const verdict = await gate.requestHelp(turnFor({ words: [], call: OBSERVE, argv: [] }));
      if (verdict === undefined) throw new Error("no page is open, so there is nothing for a person to help with");
      if (verdict !== ELSEWHERE) return this.#tell({ after: verdict }, caller) ?? 0;
      throw new Error(OTHER_BROWSER);
    }

    const command = JSON.stringify(request.steps);
    const resumed = this.#unfinished?.command === command ? this.#unfinished : undefined;
    if (request.steps.some(({ call }) => call?.[0] !== OBSERVE[0]) || resumed) this.#unfinished = undefined;
    const done = resumed?.done ?? [];
    for (const { output } of done) caller.print(output);
    const stopAt = (gated: Gated<Ran>) => {
      const code = this.#tell(gated, caller);
      if (code === STILL_WAITING) this.#unfinished = { command, done, isAfter: gated.after !== undefined };
      if (code && request.steps.length > 1)
        caller.say(`${done.length} of the ${request.steps.length} commands have run.`);
      return code;
    };
    const last = request.steps[done.length - 1];
    let stop = resumed?.isAfter && last ? stopAt(await gate.keepWaiting(turnFor(last))) : undefined;

    for (const step of request.steps.slice(done.length)) {
      if (stop || (request.stopsAtFailure && done.some(({ code }) => code !== 0))) break;
      const gated = await this.#perform(gate, step, turnFor(step), caller);
      if (gated.result) done.push(gated.result);
      stop = stopAt(gated);
    }
    return stop ?? done.findLast(({ code }) => code !== 0)?.code ?? 0;
  }

  async close(): Promise<void> {
    const closing = [this.#gate?.opening, this.#own].map(async (part) => (await part)?.close());
    await Promise.allSettled([...closing, this.#browser.detach()]);
  }

  async #perform(
    gate: BrowserGate,
    step: Step,
    wait: Wait & { driver: CliDriver },
    caller: Caller,
  ): Promise<Gated<Ran>> {
    if (!step.call) return { result: await caller.run(step) };
    const [name, input = {}] = step.call;
    const { run } = wait.driver;
    // Closing the session is how an agent withdraws from a wait that nobody answers.
    const gated: Gated<Ran> =
      name === END[0] && gate.isHolding
        ? { result: await run() }
        : await gate.call({ ...wait, name, input, run, hasFailed: ({ code }) => code !== 0 });
    (await this.#own)?.throwIfFailed();
    this.#hasEnded = name === END[0] && gated.result?.code === 0;
    return gated;
  }

  /** Gives the exit code, if the gate has one. */
  #tell({ before, after, isElsewhere }: Gated<unknown>, caller: Caller): number | undefined {
    const last = after ?? before;
    const code = exitCodeOf(last);
    const next = code === STILL_WAITING ? [KEEP_WAITING, this.notices.howToSee] : [];
    if (last?.reasonCode === "captcha_wait_timeout") next.push(ASK_AGAIN);
    const texts = [isElsewhere && OTHER_BROWSER, before?.message, after?.message, ...next, this.notices.takeTrouble()];
    for (const text of new Set(texts)) if (text) caller.say(text);
    return code;
  }

  #cliFor({ cli }: Request): CliSession {
    if (cli === "agent-browser") this.#cli ??= new AgentBrowserSession(this.#browser);
    if (cli === "playwright-cli") this.#cli ??= new PlaywrightCliSession(this.#browser, this.privateStem);
    return this.#cli ?? OTHER_CLI;
  }

  async #gateFor({ gate: given, sets }: Request, caller: Caller): Promise<BrowserGate> {
    const before = this.#gate;
    const open = await before?.opening.catch(() => undefined);
    const changes = Object.fromEntries(sets.map((name) => [name, given[name]]));
    const settings = open && before ? { ...before.settings, ...changes } : given;
    if (open && isDeepStrictEqual(before?.settings, settings)) return open;
    if (open?.isHolding) {
      caller.say(FLAGS_IGNORED);
      return open;
    }
    if (this.#gate === before) {
      const audience = this.notices.audienceFor(settings);
      const opening = Promise.resolve(open?.close()).then(() => BrowserGate.open(settings, this.#browser, audience));
      this.#gate = { settings, opening };
    }
    return (this.#gate as { opening: Promise<BrowserGate> }).opening;
  }

  /** Attaches to the browser that the request names, and puts its address where the command has `{cdp}`. */
  async #withBrowser(request: Request): Promise<Request> {
    const { endpoint, launch, program, steps } = request;
    if (endpoint) {
      await this.#browser.attach(endpoint).catch(({ message }) => {
        throw new Error(`could not reach the browser at --cdp-endpoint: ${message}`);
      });
      this.#hasEndpoint = true;
    }
    if (![program, ...steps.map(({ argv }) => argv)].flat().some((word) => word.includes(CDP_PLACEHOLDER)))
      return request;
    if (!this.#hasEndpoint) this.#own ??= OwnBrowser.listen(launch, this.#browser);
    const address = (this.#hasEndpoint ? this.#browser.connection?.endpoint : await this.#own)?.url ?? "";
    const fill = (words: string[]) => words.map((word) => word.replaceAll(CDP_PLACEHOLDER, () => address));
    return { ...request, program: fill(program), steps: steps.map((step) => ({ ...step, argv: fill(step.argv) })) };
  }
}
