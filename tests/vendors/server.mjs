// One loopback server that answers under the vendors' real addresses, for a browser started with `browserArgs`.
// It issues tokens, and verifies each of them once.
import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { createServer } from "node:https";
import { ARKOSE_FILES } from "./arkose.mjs";
import { GEETEST_FILES } from "./geetest.mjs";
import { HCAPTCHA_FILES } from "./hcaptcha.mjs";
import { RECAPTCHA_FILES } from "./recaptcha.mjs";
import { tokens } from "./tokens.mjs";
import { TURNSTILE_FILES } from "./turnstile.mjs";

/** Each key is the start of an address, without its scheme. */
const FILES = { ...ARKOSE_FILES, ...GEETEST_FILES, ...HCAPTCHA_FILES, ...RECAPTCHA_FILES, ...TURNSTILE_FILES };
const HOSTS = [...new Set(Object.keys(FILES).map((address) => address.split("/")[0]))];

function answer(request, response) {
  const { host, pathname, searchParams } = new URL(request.url, `https://${request.headers.host}`);
  if (pathname === "/issue") return response.end(tokens.issue(searchParams.get("key")));
  const [, file] = Object.entries(FILES).find(([start]) => `${host}${pathname}`.startsWith(start)) ?? [];
  if (!file) return response.writeHead(404).end();
  const { type, body } = typeof file === "function" ? file(searchParams) : file;
  response.writeHead(200, { "content-type": `${type}; charset=utf-8` }).end(body);
}

export async function openVendors() {
  const newKey = ["-newkey", "rsa:2048", "-nodes", "-keyout", "-"];
  const pem = execFileSync("openssl", ["req", "-x509", "-subj", "/CN=stand-in", ...newKey], { stdio: "pipe" });
  const server = createServer({ key: pem, cert: pem }, answer).listen(0, "127.0.0.1");
  await once(server, "listening");
  const rules = HOSTS.map((host) => `MAP ${host} 127.0.0.1:${server.address().port}`);
  return {
    browserArgs: [
      `--host-resolver-rules=${rules.join(", ")}, MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost`,
      "--no-proxy-server",
      "--ignore-certificate-errors",
    ],
    close() {
      server.closeAllConnections();
      return new Promise((resolve) => server.close(resolve));
    },
  };
}
