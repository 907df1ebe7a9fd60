// The site in the frame. It knows nothing of the gate, and plays its own server's part too.
import "altcha";
import { createChallenge, verifySolution } from "altcha-lib";
import { deriveKey } from "altcha-lib/algorithms/web/pbkdf2";
import { byId, pill } from "./dom.js";

const hmacSignatureSecret = crypto.randomUUID();
const form = document.forms[0] as HTMLFormElement;
const work = { algorithm: "PBKDF2/SHA-256", cost: 10, counter: 20 };
const challenge = createChallenge({ ...work, deriveKey, hmacSignatureSecret });

async function accepts(token: unknown): Promise<boolean> {
  try {
    const { challenge, solution } = JSON.parse(atob(String(token)));
    return (await verifySolution({ challenge, solution, deriveKey, hmacSignatureSecret })).verified;
  } catch {
    return false;
  }
}

challenge.then((ready) => {
  const widget = document.createElement("altcha-widget");
  widget.setAttribute("challenge", JSON.stringify(ready));
  byId("widget").append(widget);
});

form.addEventListener("submit", async (event) => {
  event.preventDefault();
  const accepted = await accepts(new FormData(form).get("altcha"));
  byId("answer").replaceChildren(accepted ? pill("good", "Subscribed") : pill("bad", "Rejected: no valid token"));
});
