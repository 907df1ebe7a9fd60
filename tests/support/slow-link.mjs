// A loopback TCP relay that stands in for a phone's network: it delays, throttles and can be cut.
import { once } from "node:events";
import { connect, createServer } from "node:net";

const PACKET_BYTES = 1400;

/** One direction of the link, which all connections share. */
function direction(delayMs, bitsPerSecond) {
  let freeAt = 0;
  return (from, to) => {
    let delivered = Promise.resolve();
    function later(bytes, deliver) {
      freeAt = Math.max(freeAt, performance.now()) + (8000 * bytes) / bitsPerSecond;
      const due = new Promise((resolve) => setTimeout(resolve, freeAt + delayMs - performance.now()));
      delivered = delivered.then(() => due).then(deliver);
    }
    from.on("data", (data) => {
      for (let at = 0; at < data.length; at += PACKET_BYTES) {
        const packet = data.subarray(at, at + PACKET_BYTES);
        later(packet.length, () => to.write(packet));
      }
    });
    from.on("close", () => later(0, () => to.end()));
  };
}

/** `delayMs` and `bitsPerSecond` hold each way. `leadTo` names the loopback port at its far end. */
export async function slowLink({ delayMs = 0, bitsPerSecond = Infinity } = {}) {
  const [up, down] = [direction(delayMs, bitsPerSecond), direction(delayMs, bitsPerSecond)];
  const sockets = new Set();
  let port;
  let isCut = false;
  const server = createServer({ noDelay: true }, (near) => {
    if (isCut) return near.destroy();
    const far = connect({ port, host: "127.0.0.1", noDelay: true });
    for (const socket of [near, far])
      sockets.add(socket.on("error", () => {}).on("close", () => sockets.delete(socket)));
    up(near, far);
    down(far, near);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");

  /** Returns the function that mends it. */
  function cut() {
    isCut = true;
    for (const socket of sockets) socket.destroy();
    return () => {
      isCut = false;
    };
  }
  return {
    url: `http://127.0.0.1:${server.address().port}`,
    leadTo(far) {
      port = far;
    },
    cut,
    close() {
      cut();
      return new Promise((resolve) => server.close(resolve));
    },
  };
}
