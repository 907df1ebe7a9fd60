// Browserless announces its solver with events of its own on each page's CDP session.

import { onAbort } from "../common/abort.js";
import { field, numberOf, textOf } from "../common/values.js";
import type { Source } from "../contracts.js";
import { openSession } from "../probe/driver-session.js";
import { CdpSolves } from "../sources/cdp-events.js";
import { checkTabs, followTabs, listen, type Tabs } from "../sources/tabs.js";

/** Browserless's own examples wait this long for its solver. */
const TASK_TIMEOUT_MS = 30_000;

/** A source of Browserless's solver events. Connect with `solveCaptchas=true`. */
export function browserlessTelemetry(tabs: Tabs): Source {
  checkTabs("browserlessTelemetry", tabs);
  return {
    name: "browserless",
    taskTimeoutMs: TASK_TIMEOUT_MS,
    start: (sink, stop) =>
      followTabs(tabs, sink, stop, async (page, tab, signal) => {
        const solves = new CdpSolves(sink);
        const session = await openSession(page);
        onAbort(signal, () => void session.detach().catch(() => {}));
        listen(session, "Browserless.captchaFound", signal, (found) => {
          solves.started({ scope: tab, tab, provider: textOf(field(found, "type")) });
        });
        // Fields are picked one by one, so that the token in this payload goes no further.
        listen(session, "Browserless.captchaAutoSolved", signal, (result) => {
          solves.finished({ scope: tab, tab, durationMs: numberOf(field(result, "time")) }, field(result, "solved"));
        });
      }),
  };
}
