// An address behind which Chromium starts when a tool first connects, and again after it has quit.

import { once } from "node:events";
import { type AddressInfo, connect, createServer, type Server, type Socket } from "node:net";
import { pipeline } from "node:stream";
import type { AttachedBrowser } from "./browser.js";
import { type Chromium, launchChromium } from "./chromium.js";
import { NoBrowser } from "./driver.js";
import type { LaunchSettings } from "./settings.js";

const UNAVAILABLE = "HTTP/1.1 503 Service Unavailable\r\nconnection: close\r\ncontent-length: 0\r\n\r\n";

export class OwnBrowser {
  readonly #server: Server = createServer({ noDelay: true }, (socket) => void this.#admit(socket));
  readonly #sockets = new Set<Socket>();
  #running: Promise<Chromium> | undefined;
  #failure: Error | undefined;

  private constructor(
    private readonly settings: LaunchSettings,
    private readonly attached: AttachedBrowser,
  ) {}

  /** The gate attaches before the tool is let in, so that it hears the first page's response. */
  static async listen(settings: LaunchSettings, attached: AttachedBrowser): Promise<OwnBrowser> {
    const browser = new OwnBrowser(settings, attached);
    await once(browser.#server.listen(0, "127.0.0.1"), "listening");
    return browser;
  }

  get url(): string {
    return `http://127.0.0.1:${(this.#server.address() as AddressInfo).port}`;
  }

  /** Throws why the last launch failed, once. The tool saw only a refusal. */
  throwIfFailed(): void {
    const failure = this.#failure;
    this.#failure = undefined;
    if (failure) throw new NoBrowser(failure.message);
  }

  /** The next connection starts a new one. */
  async quit(): Promise<void> {
    const running = await this.#running?.catch(() => undefined);
    await running?.close();
  }

  async close(): Promise<void> {
    this.#server.close();
    for (const socket of this.#sockets) socket.destroy();
    await this.quit();
  }

  async #launch(): Promise<Chromium> {
    const chromium = await launchChromium(this.settings);
    try {
      await this.attached.attach({ url: `http://127.0.0.1:${chromium.port}` });
    } catch (error) {
      await chromium.close();
      throw error;
    }
    return chromium;
  }

  /** One start at a time. A browser that has dropped its connections is waited out, since it still has the profile. */
  #open(): Promise<Chromium> {
    const before = this.#running?.catch(() => undefined);
    this.#running = (async () => {
      const running = await before;
      if (running && this.attached.isOpen) return running;
      await running?.close();
      return this.#launch();
    })();
    return this.#running;
  }

  async #admit(socket: Socket): Promise<void> {
    this.#sockets.add(socket);
    socket.on("error", () => {}).once("close", () => this.#sockets.delete(socket));
    try {
      const { port } = await this.#open();
      pipeline(socket, connect({ port, host: "127.0.0.1", noDelay: true }), socket, () => socket.destroy());
    } catch (error) {
      this.#failure = error as Error;
      // Node 20's `fetch` waits for ever on a connection that closes before it has sent its request.
      socket.once("data", () => socket.end(UNAVAILABLE));
    }
  }
}
