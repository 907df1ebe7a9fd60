// A desk on either host, in a process of its own that a test can kill and start again.
import { connectDesk } from "captcha-gate/desk";
import { closing, SECRET } from "./desk.mjs";
import { startDeskCommand } from "./desk-command.mjs";
import { hostOf } from "./desk-hosts.mjs";
import { openWorkerDesk, WATCHED } from "./worker-desk.mjs";

const LIST_SECRET = "the-operators-test-secret";

async function openNodeDesk() {
  const env = { CAPTCHA_GATE_DESK_SECRET: SECRET, CAPTCHA_GATE_DESK_LIST_SECRET: LIST_SECRET };
  let desk = await startDeskCommand(["--port", "0"], env);
  const stop = () => desk.stop("SIGKILL");
  async function start() {
    desk = await startDeskCommand(["--port", String(desk.port)], env);
  }
  return { url: desk.listUrl, local: desk.url, pid: () => desk.pid, start, stop, close: stop };
}

/** `view` is an agent's connection to it. After `freeze()`, all that is sent to it is lost at `stop()`. */
export async function stoppableDesk(t) {
  const onWorker = () => openWorkerDesk({ secret: SECRET, listSecret: LIST_SECRET, entry: WATCHED });
  const desk = await closing(t, hostOf(t) === "Node" ? openNodeDesk() : onWorker());
  const view = await closing(t, connectDesk(desk.local, { secret: SECRET, reconnectTimeoutMs: 60_000 }));
  return { ...desk, view, freeze: () => process.kill(desk.pid(), "SIGSTOP") };
}
