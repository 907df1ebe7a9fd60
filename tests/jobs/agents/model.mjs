// A scripted model that works through an MCP server, with the real client and a browser that the server launches.
import { GATED, launch, PLAIN, textOf } from "../../support/mcp-client.mjs";

const FLAGS = { timeoutMs: "--timeout-ms", maxHoldMs: "--max-hold-ms" };

async function start({ origin, options, onNotice, after }, command) {
  const limits = Object.entries(options).flatMap(([name, ms]) => [FLAGS[name], String(ms)]);
  const server = await launch({ after }, ["--caps", "vision", ...(command === GATED ? limits : [])], { command });

  async function relayNotices() {
    for (let from = 0; ; ) {
      const notice = await server.printed(/needs you.*?Time left.*?\n/s, from);
      from += notice.index + notice[0].length;
      onNotice(notice[0]);
    }
  }
  void relayNotices();

  async function call(verb, input) {
    const result = await server.call(verb, input);
    agent.told = textOf(result);
    if (result.isError) throw new Error(agent.told);
    return agent.told;
  }

  const within = (frame, selector) => (frame ? `${frame} >> internal:control=enter-frame >> ${selector}` : selector);
  const click = (selector, frame) => call("click", { target: within(frame, selector) });

  const agent = {
    isModel: true,
    call,
    click,
    follow: click,
    goto: (path) => call("navigate", { url: origin + path }),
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
    personsTab: (url) => server.tab(url),
  };
  return agent;
}

export const gatedModel = (context) => start(context, GATED);
export const plainModel = (context) => start(context, PLAIN);
