// Gates a PlaywrightCrawler of Crawlee, through its own options and hooks.

import { CaptchaError } from "../captcha-error.js";
import { checkArgument } from "../common/options.js";
import { field, isRecord } from "../common/values.js";
import { crawlersClocks, type OffTheClock } from "../crawler/clocks.js";
import { askPerson } from "../crawler/person.js";
import { type Site, Sites } from "../crawler/sites.js";
import type { CrawlingContext } from "../crawler/types.js";
import { Visit } from "../crawler/visit.js";
import type { Gate, GateOptions } from "../gate.js";
import type { Handler } from "../handlers/contract.js";
import { createGate } from "../index.js";
import { gatePage, playwrightPage } from "./playwright.js";

/** The options of `createGate`. By default a person is asked in the terminal, with a link if the browser is headless. */
export type CrawlerGateOptions = Omit<GateOptions, "page" | "resetSession" | "restore">;

type Hook = (context: CrawlingContext, gotoOptions: object) => Promise<void>;

interface CrawlerOptions {
  preNavigationHooks?: Hook[];
  postNavigationHooks?: Hook[];
  useSessionPool?: boolean;
  sessionPoolOptions?: { sessionOptions?: object; blockedStatusCodes?: number[] };
}

const BLOCKED_STATUS_CODES = [401, 403, 429];
/** A pass may be bound to its session's address and user agent, so a session is replaced only when it fails. */
const LASTING_SESSION = { maxUsageCount: Number.MAX_SAFE_INTEGER, maxAgeSecs: 7 * 24 * 3600 };

/** The same gate, for one request, whose clocks stop while it waits for a verdict. */
function offTheClockFor(context: CrawlingContext, gate: Gate, offTheClock: OffTheClock): Gate {
  return new Proxy(gate, {
    get(_, name) {
      const value = Reflect.get(gate, name);
      if (typeof value !== "function") return value;
      return (...args: unknown[]) => {
        const result = value.apply(gate, args);
        return result instanceof Promise ? offTheClock(context, result) : result;
      };
    },
  });
}

/** Nobody is asked about a site that was given up on. */
function withRests(handlers: GateOptions["handler"], siteOf: (page: unknown) => Site | undefined) {
  const resting = (handler: Handler): Handler => {
    return async (context) => (siteOf(await context.page())?.givenUp ? context.decline() : handler(context));
  };
  return handlers && [handlers].flat().map((handler) => (typeof handler === "function" ? resting(handler) : handler));
}

/**
 * The same options for a `PlaywrightCrawler`, with the gate added: `new PlaywrightCrawler(gateCrawler({ ... }))`.
 * The request handler gets the page behind any wall, as a gated page.
 */
export function gateCrawler<Options extends object | undefined>(
  options: Options,
  gateOptions: CrawlerGateOptions = {},
): Options {
  checkArgument(isRecord(options), "gateCrawler", "the first argument must be the crawler's options");
  checkArgument(field(options, "browserPool") === undefined, "gateCrawler", "it takes the options, not the crawler");
  checkArgument(isRecord(gateOptions), "gateCrawler", "the second argument must be the gate's options");
  const {
    preNavigationHooks = [],
    postNavigationHooks = [],
    useSessionPool = true,
    sessionPoolOptions,
  } = options as CrawlerOptions;
  const blockedStatusCodes = useSessionPool ? (sessionPoolOptions?.blockedStatusCodes ?? BLOCKED_STATUS_CODES) : [];
  const offTheClock = crawlersClocks();
  const sites = new Sites();
  const visits = new WeakMap<object, { visit: Visit; site: Site }>();

  let newest: CrawlingContext | undefined;
  const page = playwrightPage(() => newest?.page as CrawlingContext["page"]);
  const hasWindow = () => newest?.browserController.launchContext.launchOptions?.headless === false;
  const { policy = "callback", handler = policy === "callback" ? askPerson(hasWindow) : undefined } =
    gateOptions as GateOptions;
  const siteOf = (tab: unknown) => visits.get(tab as object)?.site;
  const gate = createGate({ ...gateOptions, page, policy, handler: withRests(handler, siteOf) });

  const begin: Hook = async (context) => {
    newest = context;
    // From this call on, the adapter hears the page's responses.
    page.tabOf(context.page);
    const site = sites.of(context.request.url);
    const visit = new Visit(gate, site, context);
    visits.set(context.page, { visit, site });
    await offTheClock(context, visit.begin());
  };

  const arrive: Hook = async (context, gotoOptions) => {
    const { visit } = visits.get(context.page) as { visit: Visit };
    const verdict = await offTheClock(context, visit.arrive(gotoOptions));
    if (verdict.decision === "allow") {
      context.page = gatePage(context.page, offTheClockFor(context, gate, offTheClock));
    } else if (blockedStatusCodes.includes(context.response?.status() ?? 0)) {
      // Crawlee's next step retires the session and retries the request.
      context.log.warning(`${verdict.message}`);
    } else {
      throw new CaptchaError(verdict);
    }
  };

  const sessionOptions = { ...LASTING_SESSION, ...sessionPoolOptions?.sessionOptions };
  return {
    ...options,
    preNavigationHooks: [...preNavigationHooks, begin],
    postNavigationHooks: [arrive, ...postNavigationHooks],
    ...(useSessionPool && { sessionPoolOptions: { maxPoolSize: 1, ...sessionPoolOptions, sessionOptions } }),
  };
}
