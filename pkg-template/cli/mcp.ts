import type { Page } from "playwright-core";
import { traceFile } from "../adapters/node.js";
import { playwrightPage } from "../adapters/playwright.js";
import { onAbort } from "../common/abort.js";
import type { PageAdapter } from "../contracts.js";
import { createGate } from "../index.js";
import { SharedBrowser } from "../mcp/browser.js";
import { describeClient } from "../mcp/client.js";
import { GatedTools } from "../mcp/gated-tools.js";
import { openHandoff } from "../mcp/handoff.js";
import { loadPeers } from "../mcp/peers.js";
import { Peer, Relay } from "../mcp/relay.js";
import { readSettings, USAGE } from "../mcp/settings.js";

function pageAdapter(currentTab: () => Page | undefined): PageAdapter {
  const adapter = playwrightPage(() => {
    const tab = currentTab();
    if (!tab) throw new Error("no tab is open");
    return tab;
  });
  return {
    ...adapter,
    // With no tab there is no captcha, which is not the same as a page that can't be read.
    probe: (signal, plan, request) =>
      request?.tab !== undefined || currentTab() ? adapter.probe(signal, plan, request) : { widgets: [] },
  };
}

function untilClientLeaves(): Promise<unknown> {
  return new Promise((resolve) => {
    process.stdin.once("end", resolve).once("close", resolve);
    process.stdout.on("error", resolve);
    for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.once(signal, resolve);
  });
}

export async function run(args: string[]): Promise<number> {
  if (args.includes("--help") || args.includes("-h")) {
    console.log(USAGE);
    return 0;
  }
  const { StdioServerTransport, InMemoryTransport, playwright, command } = await loadPeers();
  const settings = await readSettings(playwright, command, args);
  const { config } = settings;
  const onTrace = settings.trace === undefined ? undefined : traceFile(settings.trace);

  const clientTransport = new StdioServerTransport();
  const [serverTransport, serverEnd] = InMemoryTransport.createLinkedPair();
  const relay = new Relay(new Peer(clientTransport), new Peer(serverTransport));

  const page = pageAdapter(() => browser.currentTab);
  const browser: SharedBrowser = new SharedBrowser(playwright, config, {
    client: () => describeClient(relay, config.ignoreRoots),
    // From this call on, the adapter hears the tab's responses.
    onPage: (tab) => page.tabOf?.(tab),
  });
  // A copy, since @playwright/mcp adds launch flags to what it gets. It must take our context, not make its own.
  const serverConfig = structuredClone({ ...config, browser: { ...config.browser, isolated: false } });
  const server = await playwright.tools.createConnection(serverConfig, () => browser.context());

  const handoff = await openHandoff(settings, relay, () => browser.isHeadless);
  try {
    const gate = createGate({
      page,
      policy: "callback",
      handler(context) {
        onAbort(context.signal, browser.keepOpen());
        return handoff.handler(context);
      },
      timeoutMs: settings.timeoutMs,
      maxHoldMs: settings.maxHoldMs,
      liveSessionUrl: settings.liveSessionUrl,
      onTrace,
    });
    relay.start(new GatedTools(gate, browser, relay.server, settings));

    const left = untilClientLeaves();
    await server.connect(serverEnd);
    await serverTransport.start();
    await clientTransport.start();
    await left;
    relay.stop();
    gate.close();
  } finally {
    await Promise.allSettled([clientTransport.close(), server.close(), browser.close(), handoff.close()]);
  }
  return 0;
}
