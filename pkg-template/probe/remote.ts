// The probe as source code, for a service that runs Playwright code beside its browser.

import script from "inline:./page/remote-probe.ts";
import reader from "inline:./remote-reader.ts";

/** An expression for `async (page, plan, targets?) => facts`. The plan is JSON, and the targets hold no handles. */
export const readerSource: string = `${reader}(${JSON.stringify(script)})`;
