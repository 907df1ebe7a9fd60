// Sends commands to kernel-remote.ts. Kernel keeps one process for a session's scripts, so that code is sent once.

import runnerSource from "inline:./kernel-remote.ts";
import { playwrightProbeCode } from "../probe/remote.js";
import { execute, type KernelClient } from "./kernel-client.js";
import type { Command } from "./kernel-remote.js";

const NOT_INSTALLED = "captcha-gate is not installed";

const toBase64 = (bytes: ArrayBuffer) =>
  btoa(Array.from(new Uint8Array(bytes), (b) => String.fromCharCode(b)).join(""));

interface Installer {
  /** An expression for the place that holds the runner. */
  slot: string;
  /** A statement that fills it. */
  install: string;
}

async function installerFor(plan: string): Promise<Installer> {
  const source = `return ${runnerSource}(async(page)=>{${playwrightProbeCode(plan)}},"")`;
  // Gates with other rules, or of another version, may share the session.
  const digest = toBase64(await crypto.subtle.digest("SHA-256", new TextEncoder().encode(source)));
  const slot = `page.context()[Symbol.for("captcha-gate ${digest.slice(0, 16)}")]`;
  const gzipped = new Blob([source]).stream().pipeThrough(new CompressionStream("gzip"));
  const base64 = toBase64(await new Response(gzipped).arrayBuffer());
  const stream = `new Blob([Buffer.from("${base64}","base64")]).stream().pipeThrough(new DecompressionStream("gzip"))`;
  return { slot, install: `${slot}??=Function(await new Response(${stream}).text())();` };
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
  async run(command: Command, signal: AbortSignal, plan = this.#installer?.plan ?? "{}"): Promise<unknown> {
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
