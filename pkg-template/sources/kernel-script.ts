// Sends commands to kernel-remote.ts. Kernel keeps one process for a session's scripts, so that code is sent once.

import runnerSource from "inline:./kernel-remote.ts";
import { builtInPlan } from "../generated/builtInPlan.js";
import { readerSource } from "../probe/remote.js";
import { execute, type KernelClient } from "./kernel-client.js";
import type { Command } from "./kernel-remote.js";
import { pack } from "./pack.js";

const NOT_INSTALLED = "captcha-gate is not installed";

interface Installer {
  /** An expression for the place that holds the runner. */
  slot: string;
  /** A statement that fills it. */
  install: string;
}

async function installerFor(plan: string): Promise<Installer> {
  // As an object, the plan needs no escapes.
  const source = `return ${runnerSource}(${readerSource},JSON.stringify(${plan}))`;
  // Gates with other rules, or of another version, may share the session.
  const digest = await crypto.subtle.digest("SHA-256", new TextEncoder().encode(source));
  const slot = `page.context()[Symbol.for("captcha-gate ${new BigUint64Array(digest)[0]?.toString(36)}")]`;
  return { slot, install: `${slot}??=Function(await ${await pack(source)})();` };
}

export class KernelScript {
  readonly #client: KernelClient;
  readonly #sessionId: string;
  #installer: { plan: string; ready: Promise<Installer> } | undefined;
  /** `always` is for an executor that has never kept the code from one script to the next. */
  #sendCode: "next" | "no" | "always" = "next";
  #hasKeptCode = false;

  constructor(client: KernelClient, sessionId: string) {
    this.#client = client;
    this.#sessionId = sessionId;
  }

  /** One API call, or two if Kernel's process has restarted since the last. `plan` defaults to the last one. */
  async run(command: Command, signal: AbortSignal, plan = this.#installer?.plan ?? builtInPlan): Promise<unknown> {
    if (this.#installer?.plan !== plan) {
      this.#installer = { plan, ready: installerFor(plan) };
      if (this.#sendCode === "no") this.#sendCode = "next";
    }
    const { slot, install } = await this.#installer.ready;
    const call = `return await ${slot}?.(page,${JSON.stringify(command)})??"${NOT_INSTALLED}";`;

    if (this.#sendCode === "no") {
      const result = await execute(this.#client, this.#sessionId, call, signal);
      if (result !== NOT_INSTALLED) {
        this.#hasKeptCode = true;
        return result;
      }
      this.#sendCode = this.#hasKeptCode ? "next" : "always";
    }
    const result = await execute(this.#client, this.#sessionId, install + call, signal);
    if (this.#sendCode === "next") this.#sendCode = "no";
    return result;
  }
}
