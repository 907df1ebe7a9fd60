// Jobs where a form comes back. If its captcha was refused it is sent again, and after any other outcome it never is.
import assert from "node:assert/strict";
import { randomUUID } from "node:crypto";
import { blocked, fillAndSend } from "./advice.mjs";
import { html } from "./site.mjs";
import { EMAIL, sees, types } from "./steps.mjs";
import { picture } from "./widgets/index.mjs";

const PASSWORD = "seven-purple-herons";
const [JOINED, REJECTED] = ["joined", "rejected"];
const INPUTS = {
  email: { value: EMAIL, label: "Email", attributes: 'type="email"', isKept: true },
  password: { value: PASSWORD, label: "Password", attributes: 'type="password"' },
  otp: { value: "482113", label: "Code from your app", attributes: 'autocomplete="one-time-code" inputmode="numeric"' },
};
const error = (words) => `<p class="error" role="alert">${words}</p>`;
const WRONG_CODE = error("The captcha was not entered correctly.");

/** Sends the form by fetch, and changes only its notes and its captcha, after `afterMs`. */
const inPlace = (afterMs) => `<script>addEventListener("submit", async (event) => {
  event.preventDefault();
  const answer = await fetch("/join", { method: "POST", body: new URLSearchParams(new FormData(event.target)) });
  const page = new DOMParser().parseFromString(await answer.text(), "text/html");
  await new Promise((resolve) => setTimeout(resolve, ${afterMs}));
  if (!page.forms[0]) return document.body.replaceWith(page.body);
  for (const id of ["notes", "check", "nonce"]) document.getElementById(id).replaceWith(page.getElementById(id));
})</script>`;

/**
 * A form at `/join` with `inputs`, a picture, and a hidden value that is good for one send. A wrong answer brings it
 * back with `notes`. With `comesBack` a right one does too, and with `isLate` the first form has no captcha.
 */
function joinSite(site, options) {
  const { inputs = ["email", "password"], notes = "", marksBox, isLate, comesBack, redirects, fetchMs } = options;
  const widget = picture();
  let nonce;
  let sent;

  function page() {
    nonce = randomUUID();
    const boxes = inputs.map((name) => {
      const { label, attributes, isKept } = INPUTS[name];
      const value = (isKept && sent?.[name]) || "";
      return `<p><label>${label} <input id="${name}" name="${name}" ${attributes} value="${value}"></label></p>`;
    });
    let check = isLate && !sent ? "" : widget.html().replace(".svg", `.svg?${nonce}`);
    if (sent && marksBox) check = check.replace("<input", '<input aria-invalid="true" class="is-invalid"');
    const form = `<div id="notes">${sent ? notes : ""}</div><form method="post" action="/join">${boxes.join("")}
      <input type="hidden" id="nonce" name="nonce" value="${nonce}"><div id="check">${check}</div>
      <button id="send">Send</button></form>`;
    const photo = options.loadsSlowly ? `<img src="/photo?${nonce}" alt="">` : "";
    return html("Members", form + photo + (fetchMs === undefined ? "" : inPlace(fetchMs)));
  }

  site.app.use(widget.routes);
  site.app.get("/photo", (_, response) => setTimeout(() => response.end(), 1000));
  site.app.get("/join", (_, response) => response.send(page()));
  site.app.post("/join", async (request, response) => {
    const isWhole = request.body.nonce === nonce && inputs.every((name) => request.body[name] === INPUTS[name].value);
    const isRight = await widget.accepts(request);
    site.note(isWhole ? (isRight ? JOINED : REJECTED) : `damaged ${JSON.stringify(request.body)}`);
    sent = request.body;
    if (isRight && !comesBack) response.send(html("Welcome"));
    else if (options.errorPage) response.send(html("Members", options.errorPage));
    else if (redirects) response.redirect(303, "/join");
    else response.send(page());
  });

  const fields = Object.fromEntries(inputs.map((name) => [`#${name}`, INPUTS[name].value]));
  async function join(agent) {
    await agent.goto("/join");
    await fillAndSend(agent, fields, () => (options.loadsSlowly ? agent.follow("#send") : agent.click("#send")));
  }
  return { widget, join };
}

/** `answers` are the person's, in turn: "right" or "wrong". `end` checks how the agent's one send ends. */
function job(name, answers, { form = {}, says = "done", end, ...more }) {
  return {
    name,
    asks: answers.length,
    log: [...(form.isLate ? [REJECTED] : []), ...answers.map((answer) => (answer === "right" ? JOINED : REJECTED))],
    ...more,
    async steps({ site, agent, person }) {
      const { widget, join } = joinSite(site, form);
      person.whenAsked(...answers.map((answer) => types(() => (answer === "right" ? widget.answer : "nope"), says)));
      await end(agent, join(agent));
    },
  };
}

const endsOn = (text) => (agent, joining) => joining.then(() => sees(agent, text));
const givesUp = (agent, joining) => blocked(agent, "captcha_answer_rejected", joining);

const refused = (how, form, more) =>
  job(`a wrong answer is refused ${how}, and the second is right`, ["wrong", "right"], {
    form,
    end: endsOn(/Welcome/),
    ...more,
  });

/** An app that sends its form as JSON when `button` is pressed, and after a wrong answer empties the box. */
function appJob(name, answers, { button, isInForm, end }) {
  return {
    name,
    asks: answers.length,
    log: answers.map((answer) => (answer === "right" ? JOINED : REJECTED)),
    async steps({ site, agent, person }) {
      const widget = picture();
      site.app.use(widget.routes);
      site.app.post("/api/join", async (request, response) => {
        const accepted = await widget.accepts(request);
        site.note(accepted ? JOINED : REJECTED);
        response.json({ accepted });
      });
      const script = `<script>const [form, send] = [document.forms[0], document.querySelector("#send")];
        const enable = () => { if (${isInForm}) send.disabled = !form.captcha.value };
        form.oninput = enable;
        enable();
        send.onclick = async (event) => {
          event.preventDefault();
          const body = new URLSearchParams({ email: form.email.value, captcha: form.captcha.value });
          const { accepted } = await (await fetch("/api/join", { method: "POST", body })).json();
          if (accepted) return (document.body.innerHTML = "<h1>Welcome</h1>");
          notes.innerHTML = '${WRONG_CODE}';
          form.captcha.value = "";
          enable();
        }</script>`;
      const form = `<form><input id="email" name="email"> ${widget.html()} ${isInForm ? button : ""}</form>`;
      const footer = isInForm ? "" : `<div><button type="button">Cancel</button> ${button}</div>`;
      site.page("/", "Members", `<div role="dialog"><div id="notes"></div><div>${form}</div>${footer}</div>${script}`);
      person.whenAsked(...answers.map((answer) => types(() => (answer === "right" ? widget.answer : "nope"), "done")));
      await agent.goto("/");
      await end(
        agent,
        fillAndSend(agent, { "#email": EMAIL }, () => agent.click("#send")),
      );
    },
  };
}

const REFUSED = [
  appJob("a wrong answer is refused in a dialog whose OK is outside its form", ["wrong", "right"], {
    button: '<button id="send" type="button">OK</button>',
    isInForm: false,
    end: endsOn(/Welcome/),
  }),
  appJob("attempts are counted although the button is disabled until the box is filled", ["wrong", "wrong", "wrong"], {
    button: '<button id="send">Join</button>',
    isInForm: true,
    end: givesUp,
  }),
  refused("with an error and an empty password", { notes: WRONG_CODE }, { puppeteer: true }),
  refused("after the person's Enter", { notes: WRONG_CODE }, { says: "Enter", puppeteer: true }),
  refused("after a redirect", { notes: error("The security code is incorrect."), redirects: true }),
  refused("in German", { notes: error("Der Sicherheitscode ist falsch.") }),
  refused("by a mark on its box", { marksBox: true, redirects: true }),
  refused("in place", { notes: WRONG_CODE, fetchMs: 0 }, { puppeteer: true }),
  refused("in place, 400 ms after the person's Enter", { notes: WRONG_CODE, fetchMs: 400 }, { says: "Enter" }),
  refused("with nothing new but the picture", { inputs: ["email"] }),
  job("the captcha comes only in answer to the first send", ["right"], {
    form: { isLate: true },
    end: endsOn(/Welcome/),
    puppeteer: true,
  }),
  job("the captcha comes late, on a page that loads while the form is being sent again", ["right"], {
    form: { isLate: true, loadsSlowly: true },
    end: endsOn(/Welcome/),
    puppeteer: true,
  }),
  job("the captcha comes late and in place, while the script waits for the welcome", ["right"], {
    form: { isLate: true, fetchMs: 800 },
    end: (agent, joining) => joining.then(() => agent.waitForText("Welcome")),
    only: "script",
    puppeteer: true,
  }),
];

/** A page that judges its picture's answer itself, as some React components do, and only then sends. */
const judgedInPage = (says) => ({
  name: `the page itself refuses a wrong answer after the person's ${says}, and the second is right`,
  asks: 2,
  log: [JOINED],
  async steps({ site, agent, person }) {
    const widget = picture();
    site.app.use(widget.routes);
    site.app.post("/join", (_, response) => response.send(html("Welcome")) && site.note(JOINED));
    const judge = `<script>send.onclick = (event) => {
      const box = document.querySelector("#check input");
      if (box.value !== "nope") return;
      event.preventDefault();
      box.value = "";
      note.textContent = "Captcha does not match";
    }</script>`;
    const form = `<form method="post" action="/join"><p><input id="email" name="email" type="email"></p>
      <div id="check">${widget.html()}</div><button id="send">Send</button><p id="note"></p></form>`;
    site.page("/", "Members", form + judge);
    person.whenAsked(...[() => "nope", () => widget.answer].map((answer) => types(answer, says)));
    await agent.goto("/");
    await fillAndSend(agent, { "#email": EMAIL }, () => agent.click("#send"));
    await sees(agent, /Welcome/);
  },
});

const LIMITS = [
  judgedInPage("Enter"),
  job("the page that refuses the answer has no form", ["wrong"], {
    form: { errorPage: "<p>Invalid captcha. Go back and try again.</p>" },
    end: givesUp,
  }),
  {
    name: "a required field beside the picture is empty, and the form is known to be unsent",
    asks: 1,
    log: [],
    only: "script",
    async steps({ site, agent, person }) {
      const widget = picture();
      site.app.use(widget.routes);
      const form = `<form method="post"><p><input name="city" required></p>${widget.html()}<button id="send">Send</button></form>`;
      site.page("/", "Members", form);
      person.whenAsked(types(() => widget.answer, "done"));
      await agent.goto("/");
      await agent.click("#send");
      await assert.rejects(agent.page().waitForURL("**/welcome", { timeout: 300 }), /The form was not sent/);
    },
  },
  job("three wrong answers are the last", ["wrong", "wrong", "wrong"], { form: { notes: WRONG_CODE }, end: givesUp }),
  job("with maxAnswers 1, one wrong answer is the last", ["wrong"], {
    form: { notes: WRONG_CODE },
    end: givesUp,
    options: { maxAnswers: 1 },
    only: "script",
  }),
  job("a password is sent again only once, if no error names the captcha", ["wrong", "wrong"], {
    end: givesUp,
    only: "script",
  }),
  job("a one-time code is never filled in again", ["wrong"], {
    form: { inputs: ["email", "otp"], notes: WRONG_CODE },
    end: (_, joining) => assert.rejects(joining, { name: "CaptchaError" }),
    only: "script",
  }),
];

const otherOutcome = (what, text, form, more) =>
  job(`a form comes back with ${what}, and is never sent again`, ["right"], {
    form: { comesBack: true, ...form },
    end: endsOn(text),
    ...more,
  });

const WRONG_PASSWORD = error("Wrong password.");
const RESULTS = "<h2>2 results</h2><ul><li>Ada King, London</li><li>Ada Byron, Leeds</li></ul>";

const OTHER_OUTCOMES = [
  otherOutcome("Wrong password and a new captcha", /Wrong password/, { notes: WRONG_PASSWORD }, { puppeteer: true }),
  otherOutcome("an error about the address, in place", /taken/, { notes: error("That address is taken."), fetchMs: 0 }),
  otherOutcome("results beside a new captcha", /2 results/, { inputs: ["email"], notes: RESULTS }),
  otherOutcome("thanks, and its values kept", /Thank you/, {
    inputs: ["email"],
    notes: "<p>Thank you. We will write.</p>",
  }),
  otherOutcome("only its captcha reset, in place", /Members/, { inputs: ["email"], fetchMs: 0 }),
  otherOutcome("its values kept and no word, after a redirect", /Members/, { inputs: ["email"], redirects: true }),
  job("Wrong password brings a first captcha, and nobody is asked", [], {
    form: { isLate: true, notes: WRONG_PASSWORD },
    end: endsOn(/Wrong password/),
  }),
  job("an error about the password wins over one about the captcha", ["wrong"], {
    form: { notes: WRONG_PASSWORD + WRONG_CODE },
    end: endsOn(/Wrong password/),
  }),
  job("a script's wait that runs out carries the gate's last message", ["wrong"], {
    form: { inputs: ["email"], redirects: true },
    async end(agent, joining) {
      await joining;
      const waiting = agent.page().waitForSelector("#welcome", { timeout: 1500 });
      await assert.rejects(waiting, { name: "TimeoutError", message: /Captcha gate/ });
    },
    only: "script",
    puppeteer: true,
  }),
];

const WIZARD = {
  name: "a wizard's next step has the same address and a new captcha, and is another form",
  asks: 2,
  log: [`email=${EMAIL}`, "town=Leeds"],
  async steps({ site, agent, person }) {
    const widget = picture();
    const step = (name) =>
      html(
        "Apply",
        `<form method="post" action="/apply"><label>Your ${name} <input id="${name}" name="${name}"></label>
        ${widget.html().replace(".svg", `.svg?${name}`)}<button id="send">Send</button></form>`,
      );
    site.app.use(widget.routes);
    site.app.get("/apply", (_, response) => response.send(step("email")));
    site.app.post("/apply", async (request, response) => {
      const name = "email" in request.body ? "email" : "town";
      site.note((await widget.accepts(request)) ? `${name}=${request.body[name]}` : REJECTED);
      response.send(name === "email" ? step("town") : html("Welcome"));
    });
    person.whenAsked(...["Enter", "done"].map((end) => types(() => widget.answer, end)));
    await agent.goto("/apply");
    await fillAndSend(agent, { "#email": EMAIL }, () => agent.click("#send"));
    await fillAndSend(agent, { "#town": "Leeds" }, () => agent.click("#send"));
    await sees(agent, /Welcome/);
  },
};

export const REFUSAL_JOBS = [...REFUSED, ...LIMITS, ...OTHER_OUTCOMES, WIZARD];
