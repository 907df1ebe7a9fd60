// A script in the request handler of a real PlaywrightCrawler, which has Crawlee's defaults but for its browser.
import { AsyncLocalStorage } from "node:async_hooks";
import { setTimeout as sleep } from "node:timers/promises";
import { Configuration, LogLevel, log, PlaywrightCrawler } from "@crawlee/playwright";
import { humanHandoff } from "captcha-gate";
import { gateCrawler } from "captcha-gate/crawlee";
import { chromium } from "playwright-core";
import { args, shellPath } from "../../support/browser.mjs";

const HANDLER_SECS = 15;

log.setLevel(LogLevel.OFF);

export function crawlerWith(options, gateOptions) {
  const launchContext = { launcher: chromium, launchOptions: { executablePath: shellPath, args } };
  const config = new Configuration({ persistStorage: false });
  return new PlaywrightCrawler(gateCrawler({ launchContext, ...options }, gateOptions), config);
}

/** For `runJob`. The job's `goto` is the crawler's one request, and its other steps are the handler's. */
export function crawlerAgent({ origin, options, onNotice, after }) {
  let page;
  let waiting;
  /** Crawlee finds a handler's timeout by its asynchronous context. */
  let inHandler;
  const notify = ({ text, context }) => {
    waiting = context;
    onNotice(text);
  };
  const named = (element) => {
    const [, role, name] = /^(\w+) "(.*)"$/.exec(element);
    return page.getByRole(role, { name, exact: true });
  };
  const click = (element) => inHandler(() => named(element).click());
  let dialog;
  return {
    history: [],
    goto: (path) =>
      new Promise((resolve, reject) => {
        let finish;
        let failure;
        const crawler = crawlerWith(
          {
            maxRequestRetries: 0,
            requestHandlerTimeoutSecs: options.maxHoldMs ? HANDLER_SECS : 90,
            requestHandler(context) {
              page = context.page;
              inHandler = AsyncLocalStorage.snapshot();
              resolve();
              return new Promise((done) => (finish = done));
            },
            failedRequestHandler(_, error) {
              failure = error;
              reject(error);
            },
          },
          { handler: humanHandoff({ notify }) },
        );
        const running = crawler.run([origin + path]).catch(reject);
        after(async (isRight) => {
          finish?.();
          await (finish ? running : crawler.teardown());
          if (isRight && failure) throw failure;
        });
      }),
    read: () => page.innerText("body"),
    fill: (element, text) => inHandler(() => named(element).fill(text)),
    click,
    follow: click,
    async openDialog(element) {
      const opened = page.waitForEvent("dialog");
      const clicked = click(element);
      dialog = { opened: await opened, clicked };
    },
    acceptDialog: () => Promise.all([dialog.opened.accept(), dialog.clicked]),
    outlastOneCall: () => sleep(HANDLER_SECS * 1000 + 500),
    personsTab: () => waiting.page(),
    personSays: (word) => waiting[word](),
  };
}
