// The script's last step that could send a form. The site may refuse that form only after the step has ended.

/** Refills the form and sends it again. False if it can't. */
type Resend = () => Promise<boolean>;

export class LastSend {
  #resend: Resend | undefined;
  #resending: Promise<boolean> | undefined;
  #stepsUnderWay = 0;
  #repeats = 0;

  /** A wait may ask the gate before the step has ended, and hear of its refusal after. */
  get canRepeat(): boolean {
    return this.#resend !== undefined || this.#stepsUnderWay > 0;
  }

  /** Goes up when a repeat ends. */
  get repeats(): number {
    return this.#repeats;
  }

  async during<T>(step: () => Promise<T>): Promise<T> {
    this.#stepsUnderWay++;
    try {
      return await step();
    } finally {
      this.#stepsUnderWay--;
    }
  }

  /** With nothing, the script has been told that its form is stuck, and the rest is up to it. */
  set(resend: Resend | undefined): void {
    this.#resend = resend;
  }

  /** Calls that wait side by side all hear of one refusal, and share one repeat. */
  repeat(): Promise<boolean> {
    this.#resending ??= this.#repeat().finally(() => {
      this.#resending = undefined;
      this.#repeats++;
    });
    return this.#resending;
  }

  async #repeat(): Promise<boolean> {
    let isSent = false;
    try {
      isSent = (await this.#resend?.()) ?? false;
      return isSent;
    } finally {
      if (!isSent) this.#resend = undefined;
    }
  }
}
