// A scripted model that works through an MCP server, with the real client and a browser that the server launches.
import { shellPath } from "../../support/browser.mjs";
import { socketTo } from "../../support/desk.mjs";
import { GATED, launch, PLAIN, textOf } from "../../support/mcp-client.mjs";

const FLAGS = { timeoutMs: "--timeout-ms", maxHoldMs: "--max-hold-ms", trace: "--trace" };

/** Starting a server and its browser costs more than most jobs do, so a server that did one right takes another. */
class Servers {
  #idle = [];
  #cleanUps = [];

  constructor(command, browserArgs) {
    this.command = command;
    this.browserArgs = browserArgs;
  }

  async take({ options, after }) {
    const flags = Object.entries(this.command === GATED ? options : {}).flatMap(([name, ms]) => [FLAGS[name], `${ms}`]);
    const start = (owner) =>
      launch(owner, ["--caps", "vision", ...flags], {
        command: this.command,
        browserPath: shellPath,
        // A real application may take longer than the server's 5 s while other jobs run beside it.
        actionMs: 20_000,
        browserArgs: this.browserArgs,
      });
    if (flags.length > 0) return start({ after });
    const server = this.#idle.pop() ?? (await start({ after: (cleanUp) => this.#cleanUps.push(cleanUp) }));
    after(async (isRight) => {
      // A gate remembers a wall's loop by its host, which all jobs share.
      const hasMetLoop = server.results.some((result) => /keeps coming back/.test(textOf(result)));
      if (!isRight || hasMetLoop) return server.client.close();
      const tabs = textOf(await server.call("tabs", { action: "new" })).match(/^- \d+:/gm);
      for (const _ of tabs.slice(1)) await server.call("tabs", { action: "close", index: 0 });
      this.#idle.push(server);
    });
    return server;
  }

  close() {
    return Promise.all(this.#cleanUps.map((cleanUp) => cleanUp()));
  }
}

export const gatedServers = (browserArgs) => new Servers(GATED, browserArgs);
export const plainServers = (browserArgs) => new Servers(PLAIN, browserArgs);

export const model = (servers) => async (job) => modelOn(await servers.take(job), job);

function modelOn(server, { origin, onNotice, signal, after }) {
  async function relayNotices() {
    for (let from = server.stderr.length; ; ) {
      const notice = await server.printed(/needs you.*?Time left.*?\n/s, from);
      if (signal.aborted) return;
      from += notice.index + notice[0].length;
      onNotice(notice[0]);
    }
  }
  void relayNotices();

  async function call(verb, input) {
    const result = await server.call(verb, input);
    agent.told = textOf(result);
    agent.history.push(`${verb} ${JSON.stringify(input ?? {})}: ${agent.told}`);
    if (result.isError) throw new Error(agent.told);
    return agent.told;
  }

  const within = (frame, selector) => (frame ? `${frame} >> internal:control=enter-frame >> ${selector}` : selector);
  const click = (selector, frame) => call("click", { target: within(frame, selector) });

  const agent = {
    isModel: true,
    history: [],
    call,
    click,
    follow: click,
    goto: (path) => call("navigate", { url: origin + path }),
    back: () => call("navigate_back"),
    requestHelp: () => call("request_help"),
    evaluate: (script) => call("evaluate", { function: String(script) }),
    read: () => call("snapshot"),
    fill: (selector, text, frame) => call("type", { target: within(frame, selector), text }),
    enter: (selector, text) => call("type", { target: selector, text, submit: true }),
    select: (selector, value) => call("select_option", { target: selector, values: [value] }),
    hover: (selector) => call("hover", { target: selector }),
    press: (key) => call("press_key", { key }),
    clickAt: (x, y) => call("mouse_click_xy", { x, y }),
    waitForText: (text) => call("wait_for", { text }),
    async clickNamed(role, name) {
      const [, ref] = new RegExp(`${role} "${name}".*?\\[ref=(\\w+)\\]`).exec(await agent.read());
      return click(ref);
    },
    openTab: (path) => call("tabs", { action: "new", url: origin + path }),
    switchTab: (index) => call("tabs", { action: "select", index }),
    async followToPopup(selector) {
      await click(selector);
      while (!/^- 1:/m.test(await call("tabs", { action: "list" })));
      return agent.switchTab(1);
    },
    /** The person presses a button of the desk, at the link in their notice, and leaves, so that they get the next notice. */
    async personSays(type, notice) {
      const viewer = socketTo(/\S+\/view#\S+/.exec(notice)[0]);
      after(() => viewer.socket.terminate());
      await viewer.takeOver();
      viewer.send({ type });
      viewer.socket.close();
    },
    personsTab: (url) => server.tab(url),
    clearCookies: async () => (await server.context()).clearCookies(),
  };
  return agent;
}
