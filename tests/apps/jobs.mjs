// Whole jobs on the real applications. The agent fills in a form, sends it and reads the result, with no retry of its own.
import assert from "node:assert/strict";
import { EventEmitter, once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { blocked, fillAndSend, lookingAgain } from "../jobs/advice.mjs";
import { openFront } from "./front.mjs";
import { PEOPLE } from "./people.mjs";
import { startDjango, startIHateMoney, startMediaWiki } from "./servers.mjs";

const PASSWORD = "seven-purple-herons";
/** A person who has reloaded a page reads it before they type. */
const READING_MS = 1500;

let names = 0;
const newName = () => `Ada${++names}`;
const posted = (statuses) => statuses.map((status) => `POST ${status}`);
const wikiPage = (title, action = "view") => `/index.php?title=${title}&action=${action}`;

const STARTS = { Django: startDjango, MediaWiki: startMediaWiki, "I Hate Money": startIHateMoney };
const running = new Map();

/** Each application is started for its first job, and serves the later ones too. */
export const frontOf = (name) => async () =>
  openFront(await (running.get(name) ?? running.set(name, STARTS[name]()).get(name)));

export const closeApplications = () => Promise.all([...running.values()].map(async (app) => (await app).close()));

export const DJANGO_SIGN_UP = {
  application: "Django",
  what: "sign up",
  path: () => "/signup/",
  fields: (name) => ({
    "#id_username": name,
    "#id_email": "ada@example.test",
    "#id_password1": PASSWORD,
    "#id_password2": PASSWORD,
  }),
  send: "button[type=submit]",
  box: "#id_captcha_1",
  // The home page has a button that `send` matches.
  wayOut: "#home",
  answerTo: async (app, key) =>
    (await app.column("select response from captcha_captchastore where hashkey = ?", key))[0],
  answer: async (page, app) => DJANGO_SIGN_UP.answerTo(app, await page.$eval("#id_captcha_0", ({ value }) => value)),
  success: (name) => `Welcome, ${name}`,
  stored: (app, name) => app.column("select email from auth_user where username = ?", name),
  row: "ada@example.test",
};

export const NEW_PROJECT = {
  application: "I Hate Money",
  what: "make a project",
  path: () => "/create",
  fields: (name) => ({
    "#id": name.toLowerCase(),
    "#name": name,
    "#password": PASSWORD,
    "#contact_email": "ada@example.com",
  }),
  send: "form.form-horizontal button[type=submit]",
  box: "#captcha",
  wayOut: "a.navbar-brand",
  answer: () => "euro",
  success: () => "A reminder email has just been sent",
  stored: (app, name) => app.column("select contact_email from project where name = ?", name),
  row: "ada@example.com",
};

const WIKI = {
  application: "MediaWiki",
  box: "input[name$=aptchaWord]",
  wayOut: "#n-recentchanges a",
  async answer(page) {
    const text = await page.$eval("#mw-content-text", (content) => content.textContent);
    const [, left, sign, right] = /(\d+)\s*([+−])\s*(\d+)\s*=/.exec(text) ?? /(\d+)([+−])(\d+)/.exec(text);
    return `${Number(left) + (sign === "+" ? 1 : -1) * Number(right)}`;
  },
};

export const WIKI_ACCOUNT = {
  ...WIKI,
  what: "create an account",
  path: () => wikiPage("Special:CreateAccount"),
  fields: (name) => ({ "#wpName2": name, "#wpPassword2": PASSWORD, "#wpRetype": PASSWORD, "#wpRealName": "Ada King" }),
  send: "#wpCreateaccount",
  successStatus: 200,
  success: (name) => `Welcome, ${name}!`,
  stored: (app, name) => app.column("select user_real_name from user where user_name = ?", name),
  row: "Ada King",
};

const LINK = "The timetable is at https://trains.example.test/ now.";

export const WIKI_EDIT = {
  ...WIKI,
  what: "add a link",
  path: (name) => wikiPage(name, "edit"),
  fields: () => ({ "#wpTextbox1": LINK }),
  send: "#wpSave",
  // The captcha comes only in answer to the first send.
  hasLateCaptcha: true,
  success: () => "This page was last edited",
  stored: (app, name) =>
    app.column("select rev_len from revision join page on rev_page = page_id where page_title = ?", name),
  row: LINK.length,
};

export function formJob(form, { who, turns, refused, blockedBy, reloads }) {
  const cameBack = Array(refused + (form.hasLateCaptcha ? 1 : 0)).fill(200);
  return {
    name: `${form.application}: ${form.what}, and the person ${who}`,
    open: frontOf(form.application),
    asks: turns.length,
    log: posted(blockedBy ? cameBack : [...cameBack, form.successStatus ?? 302]),
    async steps({ site: { app }, agent, person }) {
      const name = newName();
      const fields = form.fields(name);
      const sends = new EventEmitter();
      const send = () => {
        sends.emit("send");
        return agent.follow(form.send);
      };
      async function filledAgain(page) {
        if (agent.isModel) await resent;
        const hasAll = (all) => all.every(([selector, text]) => document.querySelector(selector).value === text);
        while (!(await page.evaluate(hasAll, Object.entries(fields)))) await sleep(100);
        await sleep(READING_MS);
      }
      const resent = once(sends, "send").then(() => once(sends, "send"));
      const seen = { ...form, answer: (page) => form.answer(page, app), filledAgain };
      person.whenAsked(...turns.map((turn) => (page) => turn(page, seen)));

      await agent.goto(form.path(name));
      const work = () => fillAndSend(agent, fields, send);
      if (blockedBy) {
        await blocked(agent, blockedBy, work());
      } else {
        await (reloads ? lookingAgain(agent, work) : work());
        assert((await agent.read()).includes(form.success(name)), "the agent went on before the page of success");
      }
      assert.deepEqual(await form.stored(app, name), blockedBy ? [] : [form.row], "the application's store");
    },
  };
}

/** A wrong password brings the form back with a captcha. Nobody may take that for a refused captcha. */
function signInJob(what, second, { asks, posts, sees }) {
  return {
    name: `MediaWiki: sign in with a wrong password${what}`,
    open: frontOf("MediaWiki"),
    asks,
    log: posted(posts),
    async steps({ site: { app }, agent, person }) {
      const signIn = (password) =>
        fillAndSend(agent, { "#wpPassword1": password }, () => agent.follow("#wpLoginAttempt"));
      person.whenAsked((page) => PEOPLE.done.turns[0](page, WIKI));
      await agent.goto(wikiPage("Special:UserLogin"));
      await agent.fill("#wpName1", app.admin.name);
      await signIn("not-the-password");
      if (second) await signIn(second(app));
      assert.match(await agent.read(), sees);
    },
  };
}

const INCORRECT = /Incorrect username or password/;

const PREVIEW = {
  name: "MediaWiki: Preview runs beside a captcha, and only Save needs a person",
  open: frontOf("MediaWiki"),
  asks: 1,
  log: posted([200, 200]),
  async steps({ site: { app }, agent, person }) {
    const name = newName();
    // That leaves the agent on a form with an unanswered captcha.
    person.whenAsked(() => "decline");
    await agent.goto(WIKI_EDIT.path(name));
    await blocked(
      agent,
      "captcha_declined",
      fillAndSend(agent, WIKI_EDIT.fields(), () => agent.follow("#wpSave").then(() => agent.isModel || agent.read())),
    );
    await agent.follow("#wpPreview");
    assert.match(await agent.read(), /only a preview/);
    assert.deepEqual(await WIKI_EDIT.stored(app, name), []);
  },
};

const PLAIN_EDIT = {
  name: "MediaWiki: Preview and save an edit with no link, which needs nobody",
  open: frontOf("MediaWiki"),
  asks: 0,
  log: posted([200, 302]),
  async steps({ site: { app }, agent }) {
    const [name, text] = [newName(), "Our sign-up form has a captcha."];
    await agent.goto(WIKI_EDIT.path(name));
    await agent.fill("#wpTextbox1", text);
    await agent.follow("#wpPreview");
    await agent.follow("#wpSave");
    assert.deepEqual(await WIKI_EDIT.stored(app, name), [text.length]);
  },
};

const { done, enter, wrongThenDone, wrongThenEnter, alwaysWrong, pause, reload, wander } = PEOPLE;
const withEach = (form, people) => people.map((person) => formJob(form, person));

/** An MCP server's browser does many jobs, and cookies know no ports. */
const signedOut = (job) => ({
  ...job,
  async steps(parts) {
    if (parts.agent.isModel) {
      await parts.agent.read();
      await parts.agent.clearCookies();
    }
    await job.steps(parts);
  },
});

export const REAL_JOBS = [
  ...withEach(DJANGO_SIGN_UP, Object.values(PEOPLE)),
  ...withEach(NEW_PROJECT, [done, enter, wrongThenEnter, alwaysWrong, pause, reload, wander]),
  ...withEach(WIKI_ACCOUNT, [done, enter, wrongThenDone, alwaysWrong, pause, reload, wander]),
  ...withEach(WIKI_EDIT, [done, wrongThenEnter, wander]),
  signInJob(", and read the error", undefined, { asks: 0, posts: [200], sees: INCORRECT }),
  signInJob(" twice", () => "nor-is-this", { asks: 1, posts: [200, 200], sees: INCORRECT }),
  signInJob(", and then the right one", (app) => app.admin.password, { asks: 1, posts: [200, 302], sees: /Log out/ }),
  PREVIEW,
  PLAIN_EDIT,
].map(signedOut);
