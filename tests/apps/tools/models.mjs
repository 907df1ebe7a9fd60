// A scripted model at each real tool, behind `captcha-gate mcp --` or `captcha-gate exec`. It acts by the refs of the
// tool's snapshots, and names an element as they do: `button "Send"`. The person hears through --notify-url.
import assert from "node:assert/strict";
import { EventEmitter, once } from "node:events";
import { join } from "node:path";
import { executablePath } from "../../support/browser.mjs";
import {
  AGENT_BROWSER,
  bin,
  DEVTOOLS,
  launchFlags,
  notifier,
  PLAYWRIGHT_CLI,
  QUIET,
  shell,
  tabAt,
} from "../../support/browser-tools.mjs";
import { socketTo } from "../../support/desk.mjs";
import { connect, endpointOf, tempFolder, textOf } from "../../support/mcp-client.mjs";

async function overMcp(owner, flags, command, browserPath) {
  const folder = tempFolder();
  const profile = join(folder, "profile");
  const { client } = await connect(owner, [...flags, ...launchFlags(profile, browserPath), "--", ...command], {
    folder,
    env: QUIET,
  });
  async function call(name, input) {
    const result = await client.callTool({ name, arguments: input });
    return { text: textOf(result), hasFailed: result.isError };
  }
  return { call, endpoint: () => endpointOf(profile) };
}

function overShell(owner, flags, program) {
  const { exec, bare, folder } = shell();
  owner.after(() => exec([], [...program, "close"]));
  async function call(...words) {
    const { code, stdout, stderr } = await exec(flags, [...program, ...words]);
    return { text: stdout + stderr, hasFailed: code !== 0 };
  }
  return { call, bare, folder };
}

const refAfter = (element) => new RegExp(`${element}.*?\\bref=(\\w+)`);

/** Each starts its tool, and gives the steps in that tool's words. A step gives `{ text, hasFailed }`. */
export const TOOLS = {
  async "chrome-devtools-mcp"(owner, flags) {
    // On the headless shell this server loses a page's dialogs, with or without the gate.
    const { call, endpoint } = await overMcp(owner, flags, [...DEVTOOLS, "--browser-url", "{cdp}"], executablePath);
    const onPage = (name, input) => call(name, { pageId: 1, ...input });
    return {
      endpoint,
      refOf: (element) => new RegExp(`uid=(\\S+) ${element}`),
      goto: (url) => onPage("navigate_page", { url }),
      read: () => onPage("take_snapshot"),
      fill: (uid, value) => onPage("fill", { uid, value }),
      click: (uid) => onPage("click", { uid }),
      accept: () => onPage("handle_dialog", { action: "accept" }),
    };
  },
  async "@playwright/mcp"(owner, flags) {
    const command = [process.execPath, bin("playwright-mcp"), "--cdp-endpoint", "{cdp}", "--timeout-settle", "50"];
    const { call, endpoint } = await overMcp(owner, flags, command);
    return {
      endpoint,
      refOf: refAfter,
      goto: (url) => call("browser_navigate", { url }),
      read: () => call("browser_snapshot", {}),
      fill: (target, value) => call("browser_type", { target, text: value }),
      click: (target) => call("browser_click", { target }),
      accept: () => call("browser_handle_dialog", { accept: true }),
    };
  },
  async "agent-browser"(owner, flags) {
    const { call, bare } = overShell(owner, flags, AGENT_BROWSER);
    return {
      endpoint: async () => (await bare([...AGENT_BROWSER, "get", "cdp-url"])).stdout.trim(),
      refOf: refAfter,
      goto: (url) => call("open", url),
      read: () => call("snapshot"),
      fill: (ref, value) => call("fill", `@${ref}`, value),
      click: (ref) => call("click", `@${ref}`),
      accept: () => call("dialog", "accept"),
    };
  },
  async "@playwright/cli"(owner, flags) {
    const { call, folder } = overShell(owner, flags, PLAYWRIGHT_CLI);
    let firstUrl;
    return {
      endpoint: () => endpointOf(join(folder, "profile")),
      refOf: refAfter,
      goto(url) {
        firstUrl ??= url;
        return call(url === firstUrl ? "open" : "goto", url);
      },
      read: () => call("snapshot"),
      fill: (ref, value) => call("fill", ref, value),
      click: (ref) => call("click", ref),
      accept: () => call("dialog-accept"),
    };
  },
};

/** For `runJob`. The tool and its browser do one job after another, until `owner` ends. */
export async function modelAt(name, owner, maxHoldMs) {
  const notices = await notifier(owner);
  const tool = await TOOLS[name](owner, [...notices.flags, "--max-hold-ms", `${maxHoldMs}`]);

  return ({ origin, onNotice, after }) => {
    const [secrets, waits] = [[], new EventEmitter()];
    const hear = (notice) => {
      secrets.push(...(/\/view#(\S+)/.exec(notice)?.slice(1) ?? []));
      onNotice(notice);
    };
    notices.on("notice", hear);
    after(() => {
      notices.off("notice", hear);
      for (const secret of secrets) assert(!agent.history.join().includes(secret), "the model was given the link");
    });
    let snapshot = "";

    /** It does as it is told: it repeats a step that has not run, for as long as a person is awaited. */
    async function step(verb, ...input) {
      const { text: told, hasFailed } = await tool[verb](...input);
      agent.told = told;
      agent.history.push(`${verb} ${input.join(" ")}: ${told}`);
      if (/Still waiting/.test(told)) waits.emit("told");
      if (hasFailed && /Still waiting/.test(told)) return step(verb, ...input);
      if (hasFailed) throw new Error(told);
      if (verb !== "fill") snapshot = verb === "read" ? told : "";
      return told;
    }
    const refOf = async (element) => tool.refOf(element).exec(snapshot || (await step("read")))[1];
    const click = async (element) => step("click", await refOf(element));

    const agent = {
      isModel: true,
      history: [],
      goto: (path) => step("goto", origin + path),
      read: () => step("read"),
      fill: async (element, value) => step("fill", await refOf(element), value),
      click,
      follow: click,
      // One tool's click fails when a dialog interrupts it, with or without the gate.
      openDialog: (element) => click(element).catch((error) => assert.match(error.message, /dialog/i)),
      acceptDialog: () => step("accept"),
      outlastOneCall: () => once(waits, "told"),
      personsTab: async (url) => tabAt({ after }, await tool.endpoint(), url),
      async personSays(type, notice) {
        const viewer = socketTo(/\S+\/view#\S+/.exec(notice)[0]);
        await viewer.takeOver();
        viewer.send({ type });
        viewer.socket.close();
      },
    };
    return agent;
  };
}
