// The desk as a Cloudflare Worker: `export { default, Desk } from "captcha-gate/desk/worker"`.

import { serve } from "../desk/worker/front.js";
import type { DeskEnv } from "../desk/worker/platform.js";

export { Desk } from "../desk/worker/desk.js";
export type { DeskEnv };

const worker: { fetch(request: Request, env: DeskEnv): Promise<Response> } = { fetch: serve };

export default worker;
