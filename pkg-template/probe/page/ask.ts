// Runs in the page's own world, for a probe that is in an isolated one.

import { rootsOf, select, toJson } from "./dom.js";
import askWidget, { ASKED } from "./own-world.js";

export const askedIn = (page: Document): Element[] => rootsOf(page).flatMap((root) => select(root, ASKED));

/** What each widget's script says, in the order of `askedIn`. */
export default (page: Document): string => toJson(askedIn(page).map(askWidget));
