// The probe as source code, for a service that runs Playwright code beside its browser.

import ask from "inline:./page/ask.ts";
import probe from "inline:./page/remote-probe.ts";
import reader from "inline:./remote-reader.ts";

/** A script for the page goes as a function, which needs no escapes. */
const textOf = (script: string) => `String(()=>${script}).slice("()=>".length)`;

/** An expression for a `RemoteReader`. */
export const readerSource: string = `${reader}({probe:${textOf(probe)},ask:${textOf(ask)}})`;
