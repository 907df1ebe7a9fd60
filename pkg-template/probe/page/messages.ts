// Hears what vendors' frames tell the page. Any script can post the same words, so each counts only for its sender.

import type { Plan } from "../../generated/Plan.js";
import { patternsIn } from "../patterns.js";
import type { Heard } from "./dom.js";
import type { Scope } from "./scope.js";

const MAX_SENDERS = 32;
/** Turnstile's first word. A frame that says it again has started afresh. */
const FIRST_WORD = "init";

/** Turnstile sends an object, and Arkose's hosted frame a JSON string. */
function parse(data: unknown): { event?: unknown; token?: unknown } {
  if (typeof data !== "string") return data ?? {};
  const value = (name: string) => data.split(`"${name}":"`, 2)[1]?.split('"', 1)[0];
  return { event: value("eventId"), token: value("sessionToken") };
}

/** Gives a function that says what a frame has said. */
export function hearVendors(scope: Scope, plan: Plan): (frame: Element) => Heard | undefined {
  let senders: [window: unknown, heard: Heard][] = [];
  const heardFrom = (source: unknown) => senders.find(([sender]) => sender === source)?.[1];

  scope.listen("message", (message: MessageEvent) => {
    const { isTrusted, origin, source } = message;
    if (!isTrusted || !source || patternsIn(`${origin}/`, plan.frames).length === 0) return;
    const { event, token } = parse(message.data);
    if (typeof event !== "string" || !plan.stateWords.includes(event)) return;
    const first = heardFrom(source)?.words[0] === FIRST_WORD && event !== FIRST_WORD ? [FIRST_WORD] : [];
    const heard = { words: [...first, event], token: typeof token === "string" ? token : undefined };
    senders = [...senders.filter(([sender]) => sender !== source).slice(1 - MAX_SENDERS), [source, heard]];
    scope.touch();
  });
  return (frame) => heardFrom((frame as HTMLIFrameElement).contentWindow);
}
