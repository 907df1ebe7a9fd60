#!/usr/bin/env node

interface Command {
  /** Resolves to the exit code. A thrown error is printed by its message, with exit code 2. */
  run(args: string[]): Promise<number>;
}

const commands: Record<string, { summary: string; load(): Promise<Command> }> = {
  desk: { summary: "Let people reach the tabs of waiting agents", load: () => import("./desk.js") },
  detect: { summary: "Judge a saved page", load: () => import("./detect.js") },
  exec: { summary: "Run one command of a browser CLI behind the gate", load: () => import("./exec.js") },
  mcp: { summary: "Serve @playwright/mcp, or another MCP server, behind the gate", load: () => import("./mcp.js") },
  replay: { summary: "Run a recorded trace and print its timeline", load: () => import("./replay.js") },
  report: { summary: "Sum up what captchas cost, over many traces", load: () => import("./report.js") },
  waiting: { summary: "Show a person the captchas that exec waits on", load: () => import("./waiting.js") },
};

const usage = () =>
  [
    "Usage: captcha-gate COMMAND [options]",
    "",
    ...Object.entries(commands).map(([name, { summary }]) => `  ${name.padEnd(9)}${summary}`),
    "",
    "Each command takes --help.",
  ].join("\n");

const [name, ...args] = process.argv.slice(2);
const command = name !== undefined && Object.hasOwn(commands, name) ? commands[name] : undefined;

if (command) {
  try {
    process.exitCode = await (await command.load()).run(args);
  } catch (error) {
    console.error(`captcha-gate ${name}: ${error instanceof Error ? error.message : error}`);
    process.exitCode = 2;
  }
} else if (name === "--help" || name === "-h") {
  console.log(usage());
} else {
  console.error(name === undefined ? usage() : `captcha-gate: unknown command "${name}"\n\n${usage()}`);
  process.exitCode = 2;
}
