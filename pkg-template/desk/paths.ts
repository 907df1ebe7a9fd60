/** `url` as a folder, to which the desk's paths are relative. */
export function asBase(url: URL): URL {
  return new URL(url.origin + url.pathname.replace(/\/?$/, "/"));
}

/** A request's path within the desk at `base`. A proxy may pass that address's own path on, or take it off. */
export function pathUnder({ pathname: prefix }: URL, path: string): string {
  if (`${path}/` === prefix) return "/";
  return path.startsWith(prefix) ? path.slice(prefix.length - 1) : path;
}
