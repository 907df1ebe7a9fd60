// What the corpus's pages are made of. All of it is our own.

export const ARTICLE = `<h1>Rivers</h1>${"<p>A river runs from the hills to the sea, and widens as it goes.</p>".repeat(100)}`;

const links = (count) => Array.from({ length: count }, (_, at) => `<a href="/${at}">Section ${at}</a>`).join(" ");

/** A site's header and footer around `main`. */
export const inSite = (main) =>
  `<header><input name="q"><button>Search</button><nav>${links(30)}</nav></header>
  <main>${main}</main><footer>${links(20)}</footer>`;

/** The same from a site that marks up neither. */
export const inPlainSite = (main) => `<div>${links(55)}</div>${main}`;

export const inForm = (captcha) =>
  `<title>Join</title><form><input name="email" type="email">${captcha}<button>Join</button></form>`;

export const inModal = (inside) =>
  `<div style="position:fixed;inset:0;background:#0008"><div style="margin:20vh auto;width:340px;background:#fff">${inside}</div></div>`;

export const box = (attributes) => `<div ${attributes} style="width:300px;height:78px"></div>`;
export const frame = (src) => `<iframe src="${src}" width="304" height="78"></iframe>`;
export const picture = (attributes) => `<img ${attributes} width="160" height="60" style="display:block">`;

/** Code that is on the page and never runs, so that the page stays as it is. */
export const script = (code) => `<script>function later() { ${code} }</script>`;
export const SCRIPT_FILE = '<script src="/main.js"></script>';

export const RECAPTCHA = `<div class="g-recaptcha" data-sitekey="k">${frame("https://www.google.com/recaptcha/api2/anchor?k=k&size=normal")}</div>`;
export const TURNSTILE = box('class="cf-turnstile" data-sitekey="0x4AAA"');
export const HCAPTCHA = box('class="h-captcha" data-sitekey="k"');
