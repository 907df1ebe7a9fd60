// The servers that can be asked for their tab, for the place of a ref, and for a snapshot.

import { TELL_PATH } from "../attached/elements.js";
import type { Fields } from "./lines.js";

type Request = [name: string, input: Fields];

/** `page` is the part of a call's input that names its page. */
export interface Dialect {
  list: Request;
  tellPath(ref: string, page: Fields): Request;
  snapshot(page: Fields): Request;
}

const DIALECTS: Dialect[] = [
  // @playwright/mcp
  {
    list: ["browser_tabs", { action: "list" }],
    tellPath: (target) => ["browser_evaluate", { target, function: TELL_PATH }],
    snapshot: () => ["browser_snapshot", {}],
  },
  // chrome-devtools-mcp
  {
    list: ["list_pages", {}],
    tellPath: (uid, page) => ["evaluate_script", { ...page, args: [uid], function: TELL_PATH }],
    snapshot: (page) => ["take_snapshot", page],
  },
];

export function dialectOf(hasTool: (name: string) => boolean): Dialect | undefined {
  return DIALECTS.find(({ list, snapshot }) => hasTool(list[0]) && hasTool(snapshot({})[0]));
}
