// The probe as source code, for a service that runs Playwright code beside its browser.

import script from "inline:./page/probe.ts";
import reader from "inline:./remote-reader.ts";
import { builtInPlan } from "../generated/builtInPlan.js";

/** An expression for `async (page, plan, targets?) => facts`. The plan is JSON, and the targets hold no handles. */
export const readerSource: string = `${reader}(${JSON.stringify(script)})`;

/** A function body that returns the facts of Playwright's `page`. */
export function playwrightProbeCode(plan: string = builtInPlan): string {
  return `return await ${readerSource}(page, ${JSON.stringify(plan)});`;
}
