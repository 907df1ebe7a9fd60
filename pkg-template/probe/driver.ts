// Reaches a tab's documents through Playwright or Puppeteer.

import type { Found, FrameAccess } from "./access.js";
import type { documentOf, keepByBox } from "./direct.js";
import type { DriverFrame, DriverPage } from "./public-types.js";
import { probeKey } from "./report.js";

/** What is used of either driver's handles, beyond what a user's types must show. */
export interface Handle {
  dispose(): Promise<void>;
  /** Playwright's. */
  ownerFrame?(): Promise<DriverFrame | null>;
  /** Puppeteer's. */
  frame?: DriverFrame;
}

/** The optional ones are left out of the code that a remote browser is sent. */
interface Helpers {
  /** Runs an expression in the top frame without the driver's help, for a page that has broken its `evaluate`. */
  evaluateDirectly(expression: string): Promise<unknown>;
  documentOf?: typeof documentOf;
  keepByBox?: typeof keepByBox;
  /** The elements that a locator or a handle stands for. */
  handlesOf?(element: object): Promise<Handle[]>;
}

/** A gated page or locator stands for the driver's own. Using it here would call the gate from inside itself. */
export const unwrap = <T>(value: T): T => (value as Record<symbol, T>)?.[Symbol.for("captcha-gate.raw")] ?? value;

/** Both drivers send a function by its source. This one needs no `eval`, which edge runtimes forbid. */
const functionOf = (source: string) => Object.assign(() => {}, { toString: () => source }) as never;

const dispose = (handle?: Handle | null) => void handle?.dispose().catch(() => {});

function parse(json: string | number | undefined) {
  if (!json) throw new Error("The page did not let the probe run");
  return JSON.parse(`${json}`);
}

/** `script` is the source of the probe that runs in the page. */
export function driverAccess(
  page: DriverPage,
  script: string,
  plan: string,
  helpers: Helpers,
): FrameAccess<DriverFrame> {
  const key = probeKey(plan, script);
  const parent = (frame: DriverFrame) => (frame as unknown as { parentFrame(): DriverFrame | null }).parentFrame();

  /** Gives JSON, or nothing if the page did not let the script run. */
  async function run(frame: DriverFrame, args: string, evaluate: (code: string) => Promise<unknown>, at = "document") {
    const install = `${script}(${at},${plan},"${key}",${!parent(frame)})`;
    const json = (await evaluate(`${at}.${key}?.run(${args})`)) ?? (await evaluate(`${install}.run(${args})`));
    return json as string | undefined;
  }

  async function keep(frame: DriverFrame, handle: Handle): Promise<number> {
    const evaluate = (code: string) => frame.evaluate(functionOf(`element=>${code}`), handle as never);
    return parse((await run(frame, '"keep",element', evaluate)) ?? (await helpers.keepByBox?.(access, frame, handle)));
  }

  const access: FrameAccess<DriverFrame> = {
    top: () => page.mainFrame(),
    url: (frame) => frame.url(),
    parent,
    children: (frame) => frame.childFrames(),

    async call(frame, ...list) {
      const args = JSON.stringify(list).slice(1, -1);
      let json = await run(frame, args, (code) => frame.evaluate(code as never));
      if (!json && (helpers.documentOf || !parent(frame))) {
        json = await run(frame, args, helpers.evaluateDirectly, await helpers.documentOf?.(access, key, frame));
      }
      return parse(json);
    },

    async keepFrame(frame) {
      const handle = await frame.frameElement();
      try {
        return await keep(parent(frame) as DriverFrame, handle as Handle);
      } finally {
        dispose(handle);
      }
    },

    async find(given): Promise<Found<DriverFrame> | undefined> {
      const element = unwrap(given);
      const top = page.mainFrame() as unknown as { $$(selector: string): Promise<Handle[]> };
      const handles = (await (typeof element === "string" ? top.$$(element) : helpers.handlesOf?.(element))) ?? [];
      const release = () => handles.filter((handle) => handle !== element).forEach(dispose);
      const [handle] = handles;
      const frame = handles.length === 1 && (handle?.frame ?? (await handle?.ownerFrame?.().catch(() => null)));
      if (frame) return { frame, release, keep: () => keep(frame, handle as Handle) };
      release();
      return undefined;
    },
  };
  return access;
}
