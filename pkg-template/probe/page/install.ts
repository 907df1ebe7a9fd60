// Keeps a probe with its document, so that its script is sent once.

import type { Plan } from "../../generated/Plan.js";
import { objects, toJson } from "./dom.js";

export interface Installed<Probe> {
  probe: Probe;
  /** Drivers pass text much faster than objects, and no page can spoil it on the way. */
  run(method: keyof Probe, ...args: unknown[]): Promise<string>;
}

/** Makes a function that installs a probe as the property `key` of a document, unless it is there. */
export function installer<Probe>(create: (page: Document, plan: Plan, key: string, isTop: boolean) => Probe) {
  return (page: Document, plan: Plan, key: string, isTop: boolean): Installed<Probe> => {
    const holder = page as unknown as Record<string, Installed<Probe>>;
    if (!holder[key]) {
      const probe = create(page, plan, key, isTop);
      const run: Installed<Probe>["run"] = async (method, ...args) =>
        toJson(await (probe[method] as (...args: unknown[]) => unknown)(...args));
      objects.defineProperty(page, key, { value: { probe, run } });
    }
    return holder[key] as Installed<Probe>;
  };
}
