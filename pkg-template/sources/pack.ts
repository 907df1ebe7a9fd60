// Packs source code into a short expression, for a service that runs JavaScript on Node.

/** Base 85 is a sixteenth shorter than base 64. Its digits start at `#`, and `~` stands in for the backslash. */
const FIRST_DIGIT = 35;

function toBase85(bytes: Uint8Array): string {
  const padded = new Uint8Array(Math.ceil(bytes.length / 4) * 4);
  padded.set(bytes);
  const view = new DataView(padded.buffer);
  let text = "";
  for (let offset = 0; offset < padded.length; offset += 4) {
    const word = view.getUint32(offset, true);
    for (let place = 4; place >= 0; place--) {
      text += String.fromCharCode(FIRST_DIGIT + (Math.floor(word / 85 ** place) % 85));
    }
  }
  return text.replaceAll("\\", "~");
}

/** An expression, to be awaited, whose value is `source`. */
export async function pack(source: string): Promise<string> {
  // Older releases of Bun have no compression streams.
  if (typeof CompressionStream === "undefined") return JSON.stringify(source);
  const gzip = new Blob([source]).stream().pipeThrough(new CompressionStream("gzip"));
  const bytes = new Uint8Array(await new Response(gzip).arrayBuffer());
  const digits = `"${toBase85(bytes)}".replaceAll("~","\\\\")`;
  const words = `Uint32Array.from(${digits}.match(/.{5}/g),w=>[...w].reduce((n,d)=>n*85+d.charCodeAt()-${FIRST_DIGIT},0))`;
  const stream = `new Blob([${words}]).slice(0,${bytes.length}).stream().pipeThrough(new DecompressionStream("gzip"))`;
  return `new Response(${stream}).text()`;
}
