// Runs `captcha-gate desk` as a process of its own.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { text } from "node:stream/consumers";
import { fileURLToPath } from "node:url";

const MAIN = fileURLToPath(new URL("../../dist/cli/main.js", import.meta.url));

/** Resolves once the desk is open, or rejects with what the command printed. `stop` resolves to its exit code. */
export async function startDeskCommand(args, env) {
  const child = spawn(process.execPath, [MAIN, "desk", ...args], { env });
  const [exited, errors] = [once(child, "close"), text(child.stderr)];
  const output = await Promise.race([once(child.stdout, "data").then(String), exited.then(() => undefined)]);
  if (!output) throw new Error(await errors);
  const listUrl = output.match(/List: +(\S+)/)[1];
  async function stop(signal) {
    child.kill(signal);
    return (await exited)[0];
  }
  const port = Number(output.match(/listens on \S+:(\d+)/)[1]);
  return { pid: child.pid, output, port, listUrl, url: listUrl.replace(/#.*/, ""), stop };
}
