// Preloaded into a program that must work offline. Each connection fails, and is noted in connections.txt.
const { appendFileSync } = require("node:fs");
const { Socket } = require("node:net");
const { join } = require("node:path");

Socket.prototype.connect = () => {
  appendFileSync(join(__dirname, "connections.txt"), `${new Error("a connection").stack}\n`);
  throw new Error("this program has no network");
};
