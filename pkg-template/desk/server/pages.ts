// The desk's two pages. Each is one fixed document: a link's secret is in its fragment, which no request carries.

import listStyle from "inline:../ui/list.css";
import listBody from "inline:../ui/list.html";
import listScript from "inline:../ui/list.ts";
import viewerStyle from "inline:../ui/viewer.css";
import viewerBody from "inline:../ui/viewer.html";
import viewerScript from "inline:../ui/viewer.ts";
import { DESK_HEADER } from "../protocol.js";
import { digestOf } from "../secrets.js";

export interface Reply {
  status: number;
  headers: Record<string, string>;
  body: string;
}

const ICON =
  "data:image/svg+xml,%3Csvg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 32 32'%3E" +
  "%3Crect width='32' height='32' rx='8' fill='%233b5bdb'/%3E%3Cpath d='M12 9v14M20 9v14' stroke='white' stroke-width='4'/%3E%3C/svg%3E";

const hashOf = (source: string) => `'sha256-${digestOf(source)}'`;

function page(title: string, style: string, body: string, main: string): Reply {
  const script = `${main}()`;
  const policy = [
    "default-src 'none'",
    `script-src ${hashOf(script)}`,
    `style-src ${hashOf(style)}`,
    "connect-src 'self'",
    "img-src data:",
    "base-uri 'none'",
    "form-action 'none'",
    "frame-ancestors 'none'",
    "require-trusted-types-for 'script'",
  ];
  return {
    status: 200,
    headers: {
      "content-type": "text/html; charset=utf-8",
      "content-security-policy": policy.join("; "),
      "referrer-policy": "no-referrer",
      "x-content-type-options": "nosniff",
      "x-robots-tag": "noindex",
      "cache-control": "no-store",
      [DESK_HEADER]: "1",
    },
    body: `<!doctype html><html lang="en"><head><meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1, viewport-fit=cover, interactive-widget=resizes-content">
<title>${title}</title><link rel="icon" href="${ICON}"><style>${style}</style></head>
<body>${body}<script>${script}</script></body></html>`,
  };
}

/** By path. */
const PAGES = new Map([
  ["/", page("Desk · captcha-gate", listStyle, listBody, listScript)],
  ["/view", page("A captcha needs you", viewerStyle, viewerBody, viewerScript)],
]);

export function plainReply(status: number, text: string, headers?: Record<string, string>): Reply {
  return { status, headers: { "content-type": "text/plain; charset=utf-8", ...headers }, body: `${text}\n` };
}

export function replyTo(method: string | undefined, path: string): Reply {
  const found = PAGES.get(path);
  if (!found) return plainReply(404, "Not found.");
  return method === "GET" || method === "HEAD" ? found : plainReply(405, "Not allowed.", { allow: "GET, HEAD" });
}
