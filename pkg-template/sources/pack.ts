// Packs source code into a short expression, for a service that runs JavaScript on Node.

/** An expression, to be awaited, whose value is `source`. */
export async function pack(source: string): Promise<string> {
  // Older releases of Bun have no compression streams.
  if (typeof CompressionStream === "undefined") return JSON.stringify(source);
  const gzip = new Blob([source]).stream().pipeThrough(new CompressionStream("gzip"));
  const bytes = new Uint8Array(await new Response(gzip).arrayBuffer());
  const base64 = btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join(""));
  const blob = `new Blob([Uint8Array.from(atob("${base64}"),c=>c.charCodeAt())])`;
  return `new Response(${blob}.stream().pipeThrough(new DecompressionStream("gzip"))).text()`;
}
