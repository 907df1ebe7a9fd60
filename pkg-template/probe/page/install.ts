// Puts a probe into a document: among the page's scripts, or in an isolated world.

import type { Plan } from "../../generated/Plan.js";
import { patternsIn } from "../patterns.js";
import { toJson } from "./dom.js";
import { createScope, type Scope, type Send } from "./scope.js";

export interface Installed<Probe> {
  probe: Probe;
  scope: Scope;
  /** Only scout.ts sets it. */
  isScout?: true;
  /**
   * Gives the JSON of `{ value, notes }`, or nothing if this probe has no answer. Drivers pass text much faster
   * than objects.
   */
  run(method: keyof Probe, ...args: unknown[]): Promise<string | undefined>;
}

export function installer<Probe>(createProbe: (scope: Scope, plan: Plan, isTop: boolean) => Probe) {
  /** The result is kept where the page can't reach it. */
  function create(page: Document, plan: Plan, isTop: boolean, user = "", send?: Send): Installed<Probe> {
    const scope = createScope(page, send);
    const probe = createProbe(scope, plan, isTop);
    scope.join(user);
    async function run(method: keyof Probe, ...args: unknown[]) {
      const value = await (probe[method] as ((...args: unknown[]) => unknown) | undefined)?.(...args);
      return value === undefined ? undefined : toJson({ value, notes: send ? undefined : scope.takeNotes() });
    }
    return { probe, scope, run };
  }

  /** For an isolated world. `name` is that of the world's binding, and of the document's slot for the probe. */
  function settle(name: string, plan: Plan, user: string): Installed<Probe> | undefined {
    const isTop = window === top;
    if (!isTop && patternsIn(location.href, plan.frames).length > 0) return undefined;
    const slots = document as unknown as Record<symbol, Installed<Probe> | undefined>;
    const slot = Symbol.for(name);
    const present = slots[slot];
    if (present && !present.isScout) {
      present.scope.join(user);
      return present;
    }
    present?.scope.leave(user);
    const send: Send = (text) => (globalThis as unknown as Record<string, Send | undefined>)[name]?.(text);
    slots[slot] = create(document, plan, isTop, user, send);
    return slots[slot];
  }

  return { create, settle };
}
