// The process that keeps a session's gate, desk and waits alive between commands. It ends with the browser.

import { once } from "node:events";
import { createServer } from "node:net";
import { NoBrowser } from "../attached/driver.js";
import { Channel, type FromKeeper, type Request, type ToKeeper } from "./channel.js";
import { FAILED } from "./exit-codes.js";
import { type Caller, Session } from "./session.js";

/** For the command that started it to connect. */
const FIRST_COMMAND_MS = 30_000;
/** A browser that the keeper launched is closed after this long with no command, as the CLIs close theirs. */
const IDLE_MS = 3_600_000;

type Client = Channel<ToKeeper, FromKeeper>;

function callerAt(client: Client): Caller {
  return {
    signal: client.closed,
    async run({ argv, input, env }) {
      client.send({ run: { argv, input, env } });
      const message = await client.receive();
      if (!message || !("ran" in message)) throw new Error("the command was ended");
      return message.ran;
    },
    print: (print) => client.send({ print }),
    say: (say) => client.send({ say }),
  };
}

async function exitCodeFor(session: Session, request: Request, client: Client): Promise<number> {
  try {
    return await session.serve(request, callerAt(client));
  } catch (error) {
    const cause = error instanceof Error ? error.message : error;
    client.send({
      say: `captcha-gate exec: ${error instanceof NoBrowser ? "the browser could not be opened. " : ""}${cause}`,
    });
    return FAILED;
  }
}

export async function keep(path: string): Promise<never> {
  let commands = 0;
  let timer = setTimeout(end, FIRST_COMMAND_MS);
  let ending: Promise<void> | undefined;
  const session = new Session(path.replace(/\.sock$/, ""), () => void (commands === 0 && session.isOver && end()));
  const server = createServer((socket) => void answer(new Channel(socket)));

  function end(): Promise<void> {
    // This removes the socket at once, so the next command starts a new keeper.
    server.close();
    ending ??= session.close().finally(() => setTimeout(() => process.exit(), 100));
    return ending;
  }

  async function answer(client: Client): Promise<void> {
    const message = await client.receive();
    if (message && "request" in message && !ending) {
      commands++;
      clearTimeout(timer);
      const exit = await exitCodeFor(session, message.request, client);
      if (--commands === 0 && session.isOver) await end();
      else if (commands === 0 && session.ownsBrowser) timer = setTimeout(end, IDLE_MS);
      client.send({ exit });
    } else if (message && "listWaiting" in message) {
      for (const print of session.notices.texts) client.send({ print });
    }
    client.close();
  }

  for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(signal, end);
  // If two commands start a keeper at once, the second one ends here, and its command uses the first.
  await once(server.listen(path), "listening").catch(() => process.exit());
  process.disconnect?.();
  return new Promise(() => {});
}
