// Reaches a page that has broken Playwright's `evaluate`, as a `Map` of its own does. The top document is then read
// through the browser's protocol, an element in it is known by its box, and a frame is entered from its parent.

import type { Box } from "../contracts.js";
import type { FrameAccess } from "./access.js";
import type { Handle } from "./driver.js";
import type { DriverFrame } from "./public-types.js";

/** For a handle that the driver can't pass to a script. */
export async function keepByBox(access: FrameAccess<DriverFrame>, frame: DriverFrame, handle: Handle): Promise<number> {
  // The driver measures from the top viewport.
  const box =
    frame === access.top() && (await (handle as Handle & { boundingBox(): Promise<Box | null> }).boundingBox());
  const number = box && (await access.call(frame, "keepAt", box));
  if (!number) throw new Error("The page did not let the probe find an element");
  return number;
}

/** An expression, in the top document, for the document of a frame of the same origin. */
export async function documentOf(access: FrameAccess<DriverFrame>, key: string, frame: DriverFrame): Promise<string> {
  const parent = access.parent(frame);
  if (!parent) return "document";
  const number = await access.keepFrame(frame);
  return `${await documentOf(access, key, parent)}.${key}.probe.byNumber(${number}).contentDocument`;
}
