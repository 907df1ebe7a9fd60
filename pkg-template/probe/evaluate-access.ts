// Reaches a tab's documents through a driver's `evaluate`, in a browser that has no DevTools protocol. The probe is
// then among the page's scripts, but only the driver's handle leads to it, so no page can answer in its place.

import script from "inline:./page/probe.ts";
import { onAbort } from "../common/abort.js";
import type { Plan } from "../generated/Plan.js";
import type { FrameAccess } from "./access.js";
import { quietly } from "./driver-session.js";
import type { Emit } from "./events.js";
import { dispose, findHandle, functionOf, type Handle } from "./handles.js";
import type { DriverFrame, DriverPage } from "./public-types.js";

interface Driven extends DriverFrame {
  evaluate(script: never): Promise<unknown>;
  evaluateHandle(script: never): Promise<Handle>;
  frameElement(): Promise<Handle | null>;
}

export function evaluateAccess(
  page: DriverPage,
  plan: Plan,
  emit: Emit,
  signal: AbortSignal,
): FrameAccess<DriverFrame> {
  const probes = new WeakMap<DriverFrame, Promise<Handle>>();

  function install(frame: DriverFrame): Promise<Handle> {
    signal.throwIfAborted();
    const source = `()=>${script}.create(document,${JSON.stringify(plan)},${!frame.parentFrame()})`;
    const probe = (frame as Driven).evaluateHandle(functionOf(source));
    probes.set(frame, probe);
    return probe;
  }

  async function run(frame: DriverFrame, args: string, element?: Handle | null) {
    const call = functionOf(`(probe,element)=>probe.run(${args})`);
    const ask = async (probe: Promise<Handle>) => (await probe).evaluate(call, element);
    const json = await quietly(page, () => {
      const known = probes.get(frame);
      if (!known) return ask(install(frame));
      // A handle ends with its document.
      return ask(known).catch(() => ask(probes.get(frame) === known ? install(frame) : (probes.get(frame) ?? known)));
    });
    if (typeof json !== "string") throw new Error("The page did not let the probe run");
    const { value, notes } = JSON.parse(json);
    for (const note of notes) emit({ type: "note", frame, note });
    return value;
  }

  async function leave(frame: DriverFrame): Promise<void> {
    for (const child of frame.childFrames()) leave(child).catch(() => {});
    const probe = await probes.get(frame);
    await quietly(page, async () => probe?.evaluate(functionOf('probe=>probe.scope.leave("")')));
    dispose(probe);
  }
  onAbort(signal, () => void leave(page.mainFrame()).catch(() => {}));

  return {
    top: () => page.mainFrame(),
    url: (frame) => frame.url(),
    parent: (frame) => frame.parentFrame(),
    children: (frame) => frame.childFrames(),
    call: (frame, ...args) => run(frame, JSON.stringify(args).slice(1, -1)),
    evaluateIn: (frame, expression) => quietly(page, () => (frame as Driven).evaluate(functionOf(`()=>${expression}`))),

    async keepFrame(frame) {
      const element = await quietly(page, () => (frame as Driven).frameElement());
      if (!element) throw new Error("The frame has no element");
      return run(frame.parentFrame() as DriverFrame, '"keep",element', element).finally(() => dispose(element));
    },

    async find(element) {
      const found = await findHandle(page, element, 2 * plan.limits.frameTimeoutMs);
      if (!found) return undefined;
      const { frame, handle, release } = found;
      return { frame, release, keep: async () => ({ frame, number: await run(frame, '"keep",element', handle) }) };
    },
  };
}
