// Collects the facts of one document. It changes nothing that the page shows or sends.

import type { Mark } from "../../generated/Mark.js";
import type { Plan } from "../../generated/Plan.js";
import type { ProbeFacts } from "../../generated/ProbeFacts.js";
import { patternsIn } from "../patterns.js";
import { call, get, type Notes, type Root, select } from "./dom.js";
import { coveringText } from "./layout.js";
import { describeMatch, findMatches, type Match } from "./marks.js";
import { shapeOf } from "./shape.js";

export interface DocumentFacts extends ProbeFacts {
  /** Something of a captcha's was found, whether or not it shows. */
  hasCaptcha: boolean;
  /** Where each listed frame is. */
  hosts: Mark[];
  /** The address that the document was loaded from, which `pushState` doesn't change. */
  servedFrom?: string;
  /** It is blank, and has nothing that could draw or load anything else. */
  inert?: true;
}

const MAX_TITLE = 300;

function readScripts(page: Document, plan: Plan, isShort: boolean) {
  const addresses: string[] = [];
  const scripts: string[] = [];
  let scriptFiles = 0;
  for (const script of select<HTMLScriptElement>(page, "script")) {
    const address = script.getAttribute("src");
    if (address !== null) {
      addresses.push(address);
      scriptFiles++;
    } else if (isShort && !script.type.includes("json")) {
      const found = patternsIn((script.textContent ?? "").slice(0, plan.limits.maxScript), plan.scripts);
      scripts.push(...found.filter((pattern) => !scripts.includes(pattern)));
    }
  }
  for (const element of select(page, "form,meta[http-equiv=refresh i]")) {
    addresses.push(call(element, "getAttribute", "action") ?? call(element, "getAttribute", "content") ?? "");
  }
  const resources = patternsIn(addresses.join(" "), plan.resources).filter((pattern) =>
    addresses.some((address) => patternsIn(address, [pattern]).length > 0),
  );
  return { resources, scripts, scriptFiles };
}

function readLoad(page: Document, view: Window) {
  const timing = view.performance?.getEntriesByType?.("navigation")[0] as PerformanceNavigationTiming | undefined;
  const state = get(page, "readyState");
  // A deferred script may still draw a wall after the document is parsed.
  const awaitsScripts = state === "interactive" && timing?.domContentLoadedEventStart === 0;
  const status = timing?.responseStatus;
  return {
    loading: state === "loading" || awaitsScripts,
    errorPage: /^(chrome-error:|about:(net|cert)error)/.test(get(page, "documentURI")),
    servedFrom: timing?.name,
    response: status ? { status, headers: `content-type: ${get(page, "contentType")}` } : undefined,
  };
}

/** What makes a page a wall is read from the top document alone. */
export function collect(roots: Root[], plan: Plan, notes: Notes, listed: Match[], isTop: boolean) {
  const page = roots[0] as Document;
  const view = get(page, "defaultView") as Window;
  const { blank, text, ...counts } = shapeOf(get(page, "body") ?? get(page, "documentElement"), plan);
  const isShort = counts.textLength < plan.limits.contentText;
  const { found, hasCaptcha } = findMatches(roots, plan, listed, isShort && isTop);
  const load = readLoad(page, view);
  // The browser's viewer for a PDF shows nothing that a script can see.
  const isBlank = blank && /html|xml|text/.test(get(page, "contentType"));
  const size = isTop && view.visualViewport;
  const middle = size && call(page, "elementFromPoint", size.width / 2, size.height / 2);
  const facts: DocumentFacts = {
    probe: 1,
    url: page.location.href,
    title: isShort ? get(page, "title").slice(0, MAX_TITLE) : "",
    text: isShort ? text : "",
    overlayText: middle ? coveringText(middle, plan) : undefined,
    ...counts,
    ...load,
    incomplete: load.loading || load.errorPage || isBlank || found.length === plan.limits.maxMarks,
    ...readScripts(page, plan, isShort && isTop),
    marks: found.map((match) => describeMatch(match, plan, notes)),
    hosts: listed.map(([frame]) => describeMatch([frame, []], plan, notes)),
    inert: (isBlank && !select(page, "script,iframe,frame,meta[http-equiv=refresh i],[onload]")[0]) || undefined,
    hasCaptcha,
  };
  return { facts, found };
}
