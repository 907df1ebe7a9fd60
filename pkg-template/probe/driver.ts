// Reaches a tab's documents through Playwright or Puppeteer.

import type { Found, FrameAccess } from "./access.js";
import { probeKey } from "./report.js";

export interface DriverFrame {
  url(): string;
  childFrames(): DriverFrame[];
  evaluate(script: never, argument?: never): Promise<unknown>;
  frameElement(): Promise<{ dispose(): Promise<void> } | null>;
}

export interface DriverPage {
  mainFrame(): DriverFrame;
  isClosed(): boolean;
}

/** What is used of either driver's handles, beyond what a user's types must show. */
export interface Handle {
  dispose(): Promise<void>;
  /** Playwright's. */
  ownerFrame?(): Promise<DriverFrame | null>;
  /** Puppeteer's. */
  frame?: DriverFrame;
}

/** What a browser in another process does without. */
interface Extras {
  /** Runs an expression in the top frame without the driver's help, for a page that has broken its `evaluate`. */
  evaluateDirectly?(expression: string): Promise<unknown>;
  /** The elements that a locator or a handle stands for. */
  handlesOf?(element: object): Promise<Handle[]>;
}

/** A gated page or locator stands for the driver's own. Using it here would call the gate from inside itself. */
export const unwrap = <T>(value: T): T => (value as Record<symbol, T>)?.[Symbol.for("captcha-gate.raw")] ?? value;

/** Both drivers send a function by its source. This one needs no `eval`, which edge runtimes forbid. */
const functionOf = (source: string) => Object.assign(() => {}, { toString: () => source }) as never;

const dispose = (handle?: Handle | null) => void handle?.dispose().catch(() => {});

/** `script` is the source of the probe that runs in the page. */
export function driverAccess(
  page: DriverPage,
  script: string,
  plan: string,
  { evaluateDirectly, handlesOf }: Extras = {},
): FrameAccess<DriverFrame> {
  const key = probeKey(plan, script);
  const parent = (frame: DriverFrame) => (frame as unknown as { parentFrame(): DriverFrame | null }).parentFrame();

  async function run(frame: DriverFrame, args: string, handle?: object) {
    const isTop = frame === page.mainFrame();
    const evaluate = (expression: string) =>
      handle
        ? frame.evaluate(functionOf(`element=>${expression}`), handle as never)
        : frame.evaluate(expression as never);
    const call = `document.${key}?.run(${args})`;
    const installAndCall = () => `${script}(document,${plan},"${key}",${isTop}).run(${args})`;
    let json = (await evaluate(call)) ?? (await evaluate(installAndCall()));
    if (isTop && !handle) json ??= (await evaluateDirectly?.(call)) ?? (await evaluateDirectly?.(installAndCall()));
    if (typeof json !== "string") throw new Error("The page did not let the probe run");
    return JSON.parse(json);
  }

  return {
    top: () => page.mainFrame(),
    url: (frame) => frame.url(),
    parent,
    children: (frame) => frame.childFrames(),
    call: (frame, ...args) => run(frame, JSON.stringify(args).slice(1, -1)),

    async keepFrame(frame) {
      const handle = await frame.frameElement();
      try {
        return await run(parent(frame) as DriverFrame, '"keep",element', handle as object);
      } finally {
        dispose(handle);
      }
    },

    async find(given): Promise<Found<DriverFrame> | undefined> {
      const element = unwrap(given);
      const top = page.mainFrame() as unknown as { $$(selector: string): Promise<Handle[]> };
      const handles = (await (typeof element === "string" ? top.$$(element) : handlesOf?.(element))) ?? [];
      const release = () => handles.filter((handle) => handle !== element).forEach(dispose);
      const [handle] = handles;
      const frame = handles.length === 1 && (handle?.frame ?? (await handle?.ownerFrame?.().catch(() => null)));
      if (frame) return { frame, release, keep: () => run(frame, '"keep",element', handle) };
      release();
      return undefined;
    },
  };
}
