// The site of the headless agent: a form with the real Altcha widget, whose token the server verifies.
import { openSite } from "../../tests/jobs/site.mjs";
import { altcha } from "../../tests/jobs/widgets/altcha.mjs";

export const CHECKBOX = "altcha-widget input[type=checkbox]";

const STYLE = `<style>
  body { width: 300px; margin: 150px auto 0; background: #fdf8f0; color: #2b2118; font: 16px/1.5 sans-serif }
  h1 { margin: 0; font: bold 30px serif }
  #email, button { box-sizing: border-box; width: 100%; padding: 10px 12px; border-radius: 6px; font: inherit }
  #email { border: 1px solid #b9ac9b }
  button { border: 0; background: #9a3f12; color: white; font-weight: bold }
</style>`;

/** Its field is `#email`, and its button `#newsletter-send`. */
export async function newsletterSite() {
  const site = await openSite();
  const form = site.form("newsletter", { widget: altcha() });
  site.page("/", "The Weekly Loaf", () => `${STYLE}<p>One bread recipe, every Friday.</p>${form()}`);
  return site;
}
