// Reaches a page's documents from a script inside it. Only frames of the same origin can be entered.

import type { Plan } from "../generated/Plan.js";
import type { FrameAccess } from "./access.js";
import { get, rootsOf, select } from "./page/dom.js";
import installer, { type DocumentProbe } from "./page/probe.js";

export function documentAccess(top: Document, plan: Plan): FrameAccess<Document> {
  const probes = new WeakMap<Document, DocumentProbe>();
  function probeOf(page: Document): DocumentProbe {
    const probe = probes.get(page) ?? installer.create(page, plan, page === top).probe;
    probes.set(page, probe);
    return probe;
  }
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
      return { frame, keep: async () => ({ frame, number: probeOf(frame).keep(element) }), release() {} };
    },
  };
}
