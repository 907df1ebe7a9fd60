// Tells a browser's MCP server from the agent's other servers, which a captcha must not stop.

const BROWSER_NAME = /browser|playwright|puppeteer|chrome|chromium|firefox|selenium|webdriver|stagehand|computer.?use/i;
/** Many servers have a `start`, a `list_pages` or an `upload_file`. Only a browser's has one of these. */
const BROWSER_VERB =
  /(?:^|__)(?:(?:click|hover|navigate|goto|computer)(?:_|$)|(?:act|fill|fill_form|press_key|type_text|evaluate_script)$)/;

/** Whether a tool shows that its server drives a browser. `name` may start with the server's name and `__`. */
export const showsBrowser = (name: string) => BROWSER_NAME.test(name) || BROWSER_VERB.test(name);
