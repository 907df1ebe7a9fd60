// `captcha-gate/desk` in a Worker, which can join a desk but can't listen on a port.

import { connect } from "../desk/agent/connect.js";
import { dialThrough, GLOBAL_FETCH } from "../desk/agent/dial-fetch.js";
import type * as onNode from "./desk.js";

export const connectDesk: typeof onNode.connectDesk = (url, options) =>
  connect(url, options, dialThrough(GLOBAL_FETCH));

export const openDesk: typeof onNode.openDesk = async () => {
  throw new Error('openDesk: a Worker has no port. Deploy "captcha-gate/desk/worker", and join it with connectDesk');
};
