// Runs beside a remote browser, as the source that remote.ts sends there.

import type { ProbeFacts } from "../generated/ProbeFacts.js";
import type { ProbeTarget } from "../target.js";
import { type DriverPage, driverAccess } from "./driver.js";
import { FrameReader } from "./frames.js";
import { toReport } from "./report.js";
import { Targets } from "./targets.js";

const ATTEMPTS = 3;

/** A navigation destroys the script's context, so a failed reading is tried again. */
export default (script: string) =>
  async (page: DriverPage, plan: string, targets: readonly ProbeTarget[] = []): Promise<ProbeFacts> => {
    const reader = new FrameReader(driverAccess(page, script, plan), JSON.parse(plan), false);
    for (let attempt = 1; ; attempt++) {
      if (page.isClosed()) throw new Error("The page is closed");
      try {
        const facts = await reader.read(targets.length > 0);
        await new Targets(reader).addTo(facts, targets);
        return toReport(facts);
      } catch (error) {
        if (attempt === ATTEMPTS) throw error;
      }
    }
  };
