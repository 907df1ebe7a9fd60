// Tells the adapter of each moment at which a form may set out. Its values go no further than the adapter.

import type { FormFacts } from "../../generated/FormFacts.js";
import type { Mark } from "../../generated/Mark.js";
import type { PageLine } from "../../generated/PageLine.js";
import type { Plan } from "../../generated/Plan.js";
import type { Trigger } from "../../generated/Trigger.js";
import { after } from "./changes.js";
import { describeTarget, hasSender } from "./controls.js";
import { ancestorsOf, call, formOf, get, matches, type Notes, rootsOf } from "./dom.js";
import { describeForm, describeForms, formsOf, keyed, kindOf, type PageForm } from "./forms.js";
import { keysOf, newsIn, noteChanges } from "./lines.js";
import { fieldValue, holdsValue, type Match } from "./marks.js";
import type { Scope } from "./scope.js";

export interface Answer {
  /** Empty for a field of the form, since only the core can tell whether that is an answer box. */
  text: string;
  /** The token's `valueHash`, or the answer box's `edits`. */
  mark: number;
  isToken: boolean;
}

/** A later note with the same `at` adds to an earlier one. */
export type PressNote = {
  type: "press";
  at: number;
  trigger: Trigger;
  invalid?: boolean;
  /** A script has read the form's data. */
  isRead?: boolean;
  details?: {
    host: string;
    form: FormFacts;
    hadCaptcha: boolean;
    /** The start of each text that is filled in, with its field's key. */
    texts: [number, string][];
    answers: Answer[];
    /** The keys of the page's lines, with spaces between. A list would be twice as long to send. */
    lines?: string;
  };
};

/** The captchas of the document as they are now. */
export interface Captchas {
  found: Match[];
  marks: Mark[];
}

/** Some pages read their form at each key. */
const SCRIPT_REST_MS = 2000;
const MAX_TEXTS = 12;
const TEXT_START = 48;

export function watchPresses(scope: Scope, plan: Plan, notes: Notes, look: () => Captchas) {
  const { page } = scope;
  const bornAt = Date.now();
  /** One press is a click, a `submit` and a `formdata`, in one task. It is open until that ends. */
  let last: { form?: Element; at: number; trigger: Trigger; isOpen: boolean } | undefined;
  let knownTokens: string[] = [];
  let observer: MutationObserver | undefined;

  function answersOf(form: PageForm, { found, marks }: Captchas): Answer[] {
    return found.flatMap((match, index) => {
      const { edits, valueHash, dotted } = marks[index] as Mark;
      const [element] = match;
      if (valueHash === undefined || dotted || ![undefined, form.element].includes(formOf(element))) return [];
      const text = holdsValue(match, plan) ? fieldValue(element) : (notes.of(element).asked?.token ?? "");
      const length = form.fields.includes(element as HTMLInputElement) ? 0 : 4 * TEXT_START;
      return [{ text: text.slice(0, length), mark: edits ?? valueHash, isToken: edits === undefined }];
    });
  }

  function tell(form: PageForm, trigger: Trigger, captchas: Captchas, more: Partial<PressNote> = {}) {
    const at = Date.now();
    const answers = answersOf(form, captchas);
    const texts = keyed(form)
      .filter(([, field]) => !/choice|file/.test(kindOf(field)) && fieldValue(field))
      .map(([key, field]): [number, string] => [
        key,
        fieldValue(field)
          .slice(0, TEXT_START)
          .replace(/[\r\n].*/s, ""),
      ]);
    const details = {
      host: page.location.hostname,
      form: describeForm(page, form, notes),
      hadCaptcha: captchas.found.some(([element]) => [undefined, form.element].includes(formOf(element))),
      // An answer box is most often at the end.
      texts: texts.slice(-MAX_TEXTS),
      answers,
      lines: trigger === "script" && last && at - last.at < SCRIPT_REST_MS ? undefined : keysOf(page).join(" "),
    };
    knownTokens = [...knownTokens.slice(-MAX_TEXTS), ...answers.map(({ text, mark }) => text + mark)];
    scope.note({ type: "press", at, trigger, details, ...more });
    const press = { form: form.element, at, trigger, isOpen: trigger !== "script" };
    last = press;
    after(scope.view, 0, () => {
      press.isOpen = false;
    });
    observer ??= new scope.view.MutationObserver((records) => noteChanges(records, notes));
    // With no captcha, a late one is news enough.
    const everything = { subtree: true, childList: true, attributes: true, characterData: true };
    for (const root of captchas.found[0] ? rootsOf(page) : []) observer.observe(root, everything);
  }

  /** `element` is the form, if the event names one. */
  function hear(target: Element, element: Element | undefined, trigger: Trigger, more: Partial<PressNote> = {}) {
    if (last?.isOpen && (!element || last.form === element)) {
      // Enter in a field presses the form's first button, which may be Preview.
      const isAnother = trigger !== "script" && trigger !== last.trigger;
      if (isAnother) last.trigger = trigger;
      if (isAnother || more.isRead || more.invalid)
        scope.note({ type: "press", at: last.at, trigger: last.trigger, ...more });
      return;
    }
    if (more.invalid) return;
    const captchas = look();
    if (trigger === "script" && !captchas.found[0] && last?.trigger === "script") {
      if (Date.now() - last.at < SCRIPT_REST_MS) return;
    }
    const forms = formsOf(page, captchas.found, plan);
    const form = element ? forms.find((one) => one.element === element) : formNear(target, forms, plan);
    if (form || element) tell(form ?? { element, fields: [], marks: [] }, trigger, captchas, more);
  }

  const isInWidget = (element: Element) =>
    ancestorsOf(element).some((at, up) => up > 0 && matches(at, `${plan.widgets}`));
  const targetOf = (event: Event) => event.composedPath()[0] as Element;

  function hearButton(aimed: Element) {
    const { element, facts } = describeTarget(aimed, plan, notes);
    if (!/submit|button/.test(facts.control) || isInWidget(element)) return;
    const form = formOf(element);
    const isLone = form !== undefined && !hasSender(form, plan);
    const isSending = facts.label ? facts.label === "sends" : isLone;
    const trigger = isSending ? "press" : facts.label ? "auxiliary" : "button";
    // Outside a form, most buttons are a menu's.
    if (form || trigger === "press" || (trigger === "button" && look().found[0])) hear(element, form, trigger);
  }

  const on = <T extends Event>(type: string, listener: (target: Element, event: T) => void) =>
    scope.listen(type, (event: T) => {
      try {
        if (get(targetOf(event), "nodeType") === 1) listener(targetOf(event), event);
      } catch {
        // Among the page's own scripts, an error here would be the page's.
      }
    });
  // A timer may run later than the next input.
  on("pointerdown", () => last && Object.assign(last, { isOpen: false }));
  on("click", hearButton);
  on("keydown", (field, { key, ctrlKey, metaKey }: KeyboardEvent) => {
    const takesEnter = ctrlKey || metaKey ? "input,textarea" : "input:not([type=button i],[type=submit i])";
    if (key === "Enter" && matches(field, takesEnter)) hear(field, formOf(field), "press");
  });
  on("submit", (form, { submitter }: SubmitEvent) => (submitter ? hearButton(submitter) : hear(form, form, "press")));
  on("formdata", (form) => hear(form, form, "script", { isRead: true }));
  on("invalid", (field) => {
    // A widget may hold its form back with a box of its own, until it has done its work.
    const isCaptchas = () =>
      isInWidget(field) || (matches(field, "[type=checkbox]") && look().found.some(([element]) => element === field));
    if (last?.isOpen && !isCaptchas()) hear(field, formOf(field), "script", { invalid: true });
  });
  // Input to a frame is heard only there, and no probe runs in a vendor's.
  scope.listen("blur", (event) => {
    const active = event.target === scope.view && get(page, "activeElement");
    if (active && event.isTrusted && (matches(active, "iframe") || !matches(active, "input,textarea,body"))) {
      scope.note({ type: "touch" });
    }
  });

  return {
    /** A widget's script may send its form as soon as it has a token. */
    noteTokens(captchas: Captchas): void {
      const isNew = ({ text, mark, isToken }: Answer) => isToken && !knownTokens.includes(text + mark);
      if (!captchas.marks.some((mark) => mark.valueHash !== undefined && mark.edits === undefined)) return;
      for (const form of formsOf(page, captchas.found, plan)) {
        if (form.marks[0] && answersOf(form, captchas).some(isNew)) tell(form, "script", captchas);
      }
    },

    /** `known` are the lines from before the form was sent. With none given, no line is asked for. */
    forms(known?: string[] | null): { forms: FormFacts[]; lines: PageLine[] } {
      const { found } = look();
      const [form] = known === undefined ? [] : formsOf(page, found, plan).sort(byFields);
      const lines = form ? newsIn(page, form, known ?? null, bornAt, notes) : [];
      return { forms: describeForms(page, found, plan, notes), lines };
    },

    stop: () => observer?.disconnect(),
  };
}

/** The form with the captcha comes first. A badge in the corner has no fields. */
function byFields(one: PageForm, other: PageForm): number {
  const rank = ({ marks, fields, element }: PageForm) => (marks[0] && (element || fields[0]) ? 1e4 : 0) + fields.length;
  return rank(other) - rank(one);
}

/** The form whose fields or captcha are nearest to a control that is in none. */
function formNear(control: Element, forms: PageForm[], plan: Plan): PageForm | undefined {
  // On a short page, any button is marked.
  const isCaptchas = ([, patterns]: Match) => patterns.some((pattern) => !plan.shortPageElements.includes(pattern));
  for (const at of ancestorsOf(control)) {
    const isIn = (member: Element) => call(at, "contains", member);
    const near = forms.filter(
      ({ fields, marks }) => fields.some(isIn) || marks.some((mark) => isIn(mark[0]) && isCaptchas(mark)),
    );
    if (near[0]) return near.sort(byFields)[0];
  }
  return undefined;
}
