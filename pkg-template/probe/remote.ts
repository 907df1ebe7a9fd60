// The probe as source code, for a service that runs Playwright code beside its browser.

import script from "inline:./page/remote-probe.ts";
import reader from "inline:./remote-reader.ts";

/** An expression for a `RemoteReader`. The page's script goes as a function, which needs no escapes. */
export const readerSource: string = `${reader}(String(()=>${script}).slice("()=>".length))`;
