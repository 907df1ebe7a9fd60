// Reads the forms around a page's captchas, through its frames.

import type { FormFacts } from "../../generated/FormFacts.js";
import type { PageLine } from "../../generated/PageLine.js";
import type { FrameReader } from "../frames.js";
import { placeIn } from "../merge.js";
import type { DocumentFacts } from "../page/collect.js";

const MAX_VALUES = 4096;
/** In characters. */
const SHORT_PAGE = 1500;

const pathOf = (url = "") => url.replace(/[?#].*/s, "");

export class FormReader<Frame extends object> {
  /** A number for each value that has been seen in each field. A short value could be guessed from its hash. */
  readonly #serials = new Map<string, number>();
  #lastSerial = 0;
  /** The frames that have had a captcha. Their forms are followed when it goes, and into a reload. */
  #followed = new Set<Frame>();
  #followedAt: { document?: string; path: string } | undefined;

  constructor(private readonly frames: FrameReader<Frame>) {}

  /** A form of `frame`, as the core is told of it. */
  report(frame: Frame, form: FormFacts): FormFacts {
    const { frames } = this;
    let placed = { path: form.prompts.map(({ element }) => element), form: form.element };
    for (let inner: Frame | null = frame; inner; inner = frames.access.parent(inner)) {
      const host = frames.stateOf(inner).element;
      if (host !== undefined) {
        const { path, form: element } = placeIn({ path: [host] }, placed);
        placed = { path: path.slice(1), form: element };
      }
    }
    const fields = form.fields.map((field) => ({ ...field, value: field.value && this.#serialOf(field) }));
    const prompts = form.prompts.map(({ key }, index) => ({ key, element: placed.path[index] as number }));
    return { ...form, element: placed.form, prompts, fields };
  }

  /** With `sent`, it also reads what the frame of a form that was sent says now. A page with no captcha costs nothing. */
  async read(
    facts: DocumentFacts,
    sent?: { frame: Frame; lines: string[] | null; hadCaptcha: boolean },
  ): Promise<{ forms?: FormFacts[]; lines: PageLine[] }> {
    const asked = this.#framesToAsk(facts);
    const top = this.frames.access.top();
    // Some sites answer a wrong captcha with a page that says only that.
    const mayRefuse = facts.hasCaptcha || (sent?.hadCaptcha === true && facts.textLength < SHORT_PAGE);
    if (mayRefuse && asked.length === 0) asked.push(top);
    const answers = await Promise.all(
      asked.map(async (frame) => {
        const known = mayRefuse && frame === (sent && asked.includes(sent.frame) ? sent.frame : top) ? sent : undefined;
        const call = known
          ? this.frames.access.call(frame, "forms", known.lines)
          : this.frames.access.call(frame, "forms");
        const { forms, lines } = await (frame === top ? call : call.catch(() => ({ forms: [], lines: [] })));
        return { lines, forms: forms.map((form) => this.report(frame, form)) };
      }),
    );
    const forms = asked.length > 0 ? answers.flatMap((answer) => answer.forms) : undefined;
    return { forms, lines: answers.flatMap((answer) => answer.lines) };
  }

  #framesToAsk({ hasCaptcha, document, url }: DocumentFacts): Frame[] {
    const { frames } = this;
    const before = this.#followedAt;
    if (hasCaptcha) this.#followedAt = { document, path: pathOf(url) };
    else if (before?.document !== document && before?.path !== pathOf(url)) this.#followedAt = undefined;
    const isAsked = (frame: Frame): boolean =>
      this.#followed.has(frame) ||
      frames.stateOf(frame).reading?.facts.hasCaptcha === true ||
      frames.childrenOf(frame).some(isAsked);
    const inner = frames.frames().slice(1);
    const asked = this.#followedAt ? [frames.access.top(), ...inner.filter(isAsked)] : [];
    this.#followed = new Set(asked);
    return asked.filter((frame) => !frames.stateOf(frame).isLate);
  }

  #serialOf({ key, value }: FormFacts["fields"][number]): number {
    if (this.#serials.size >= MAX_VALUES) this.#serials.clear();
    const serial = this.#serials.get(`${key} ${value}`) ?? ++this.#lastSerial;
    this.#serials.set(`${key} ${value}`, serial);
    return serial;
  }
}
