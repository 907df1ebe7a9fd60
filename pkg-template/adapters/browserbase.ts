// Browserbase announces its solver on the page's console, where any script can print the same words.

import type { Source } from "../contracts.js";
import type { NeutralEvent } from "../generated/NeutralEvent.js";
import { checkTabs, followTabs, listen, type Tabs } from "../sources/tabs.js";

const SIGNALS = new Map<string, NeutralEvent>([
  ["browserbase-solving-started", { type: "solve_started" }],
  ["browserbase-solving-finished", { type: "solve_finished", status: "success" }],
  ["browserbase-solving-errored", { type: "solve_finished", status: "failure" }],
]);

/** The longest solve that Browserbase documents. */
const TASK_TIMEOUT_MS = 30_000;

/** A source of Browserbase's console signals. They can start a bounded hold, and never prove clearance. */
export function browserbaseTelemetry(tabs: Tabs): Source {
  checkTabs("browserbaseTelemetry", tabs);
  return {
    name: "browserbase",
    taskTimeoutMs: TASK_TIMEOUT_MS,
    start: (sink, stop) =>
      followTabs(tabs, sink, stop, (page, tab, signal) => {
        listen(page, "console", signal, (message: { text(): string }) => {
          const event = SIGNALS.get(message.text());
          if (event) sink.emit({ ...event, scope: tab, tab, untrusted: true });
        });
      }),
  };
}
