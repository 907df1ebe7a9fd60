// Reaches a page's documents from a script inside it. Only frames of the same origin can be entered.

import type { Plan } from "../generated/Plan.js";
import type { FrameAccess } from "./access.js";
import { get, rootsOf, select } from "./page/dom.js";
import install from "./page/probe.js";
import { probeKey } from "./report.js";

export function documentAccess(top: Document, planJson: string): FrameAccess<Document> {
  const plan: Plan = JSON.parse(planJson);
  const key = probeKey(planJson);
  const probeOf = (page: Document) => install(page, plan, key, page === top).probe;
  const selectAll = <T extends Element>(page: Document, selector: string) =>
    rootsOf(page).flatMap((root) => select<T>(root, selector));
  const elementOf = (page: Document) => (page === top ? null : get(page, "defaultView")?.frameElement);

  return {
    top: () => top,
    url: (page) => get(page, "URL"),
    parent: (page) => elementOf(page)?.ownerDocument ?? null,
    children: (page) =>
      selectAll<HTMLIFrameElement>(page, "iframe,frame").flatMap((frame) => frame.contentDocument ?? []),
    call: async (page, method, ...args) => (probeOf(page)[method] as (...args: unknown[]) => never)(...args),

    async keepFrame(page) {
      const frame = elementOf(page) as Element;
      return probeOf(frame.ownerDocument).keep(frame);
    },

    async find(given) {
      const [element, another] = typeof given === "string" ? selectAll(top, given) : [given as Element];
      if (!element || another) return undefined;
      const frame = get(element, "ownerDocument");
      return { frame, keep: async () => probeOf(frame).keep(element), release() {} };
    },
  };
}
