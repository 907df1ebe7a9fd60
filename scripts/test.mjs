// `npm test [-- STEP...]` runs every step, or the named ones, and ends with a summary.
import { steps } from "./checks/steps.mjs";
import { Failure, main, say } from "./shell.mjs";

const names = process.argv.slice(2);
const list = Object.entries(steps).map(([name, { about }]) => `  ${name.padEnd(14)}${about}`);
const usage = `Usage: npm test [-- STEP...]\n\n${list.join("\n")}`;

async function attempt(name) {
  say(`${name}: ${steps[name].about}`);
  const started = performance.now();
  const result = { name, passed: true, note: "" };
  try {
    result.note = (await steps[name].run()) ?? "";
  } catch (error) {
    console.error(error instanceof Failure ? error.message : error);
    Object.assign(result, { passed: false, note: String(error.message).split("\n")[0].slice(0, 80) });
  }
  return { ...result, seconds: (performance.now() - started) / 1000 };
}

await main(async () => {
  if (names.includes("--help")) return console.log(usage);
  const unknown = names.find((name) => !Object.hasOwn(steps, name));
  if (unknown) throw new Failure(`There is no step "${unknown}".\n\n${usage}`);

  const results = [];
  const usual = Object.keys(steps).filter((name) => !steps[name].byNameOnly);
  for (const name of names.length > 0 ? names : usual) results.push(await attempt(name));

  console.log();
  for (const { name, passed, seconds, note } of results) {
    console.log(
      `${passed ? "ok  " : "FAIL"}  ${name.padEnd(14)}${seconds.toFixed(1).padStart(6)} s  ${note}`.trimEnd(),
    );
  }
  const failed = results.filter(({ passed }) => !passed).length;
  console.log(`\nsteps: ${results.length - failed} passed, ${failed} failed`);
  process.exitCode = failed > 0 ? 1 : 0;
});
