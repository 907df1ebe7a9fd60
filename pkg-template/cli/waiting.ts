import { everySocket, reachKeeper } from "../exec/channel.js";

const USAGE = `Usage: captcha-gate waiting

Shows each captcha that a \`captcha-gate exec\` of yours is waiting on, with the link to its tab.
It prints only to a terminal, since the link is for a person and not for a model.`;

export async function run(args: string[]): Promise<number> {
  if (args.includes("--help") || args.includes("-h")) {
    console.log(USAGE);
    return 0;
  }
  if (args.length > 0) throw new Error("it takes no arguments");
  if (!process.stdout.isTTY) throw new Error("this is for a person. Ask your user to run it in their own terminal.");
  const texts: string[] = [];
  for (const path of everySocket()) {
    const keeper = await reachKeeper(path);
    keeper?.send({ listWaiting: true });
    for (let message = await keeper?.receive(); message; message = await keeper?.receive()) {
      if ("print" in message) texts.push(message.print);
    }
  }
  console.log("%s", texts.join("\n\n") || "Nobody is needed.");
  return 0;
}
