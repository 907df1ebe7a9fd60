/** A URL without the parts where secrets travel: credentials, path parameters such as `;jsessionid=`, query and fragment. */
export function stripUrl(address: string): string {
  const href = URL.canParse(address) ? new URL(address).href : address;
  const withoutQuery = href.replace(/[?#].*/s, "");
  const withoutCredentials = withoutQuery.replace(/^([^/]*\/\/)[^/]*@/, "$1");
  return withoutCredentials.replace(/;.*/s, "");
}
