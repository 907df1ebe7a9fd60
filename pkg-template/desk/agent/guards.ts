// Keeps a guard in an isolated world of each of a tab's documents. The page can't see it or answer for it, and gets
// no user activation from it.

import guardScript from "inline:../page/guard.ts";
import type { CdpFrame, FrameTree } from "../../probe/cdp/frame-tree.js";
import { type CdpSession, tell } from "../../probe/cdp/session.js";
import type { Guard } from "../page/guard.js";

const WORLD = "captcha-gate-desk";
const MAX_CHILD_FRAMES = 100;

interface Installed {
  session: CdpSession;
  contextId: number;
  objectId: string;
  /** The child frames that it has been given, by id and address. */
  noted: Map<string, Promise<unknown>>;
}

interface Remote {
  value?: unknown;
  objectId?: string;
}

type Argument = { value: unknown } | { objectId?: string };

async function run(session: CdpSession, method: string, params: object): Promise<Remote> {
  const answer = (await session.send(method, params)) as { result: Remote; exceptionDetails?: unknown };
  if (answer.exceptionDetails) throw new Error("the desk's script failed in the page");
  return answer.result;
}

function invoke({ session, objectId }: Installed, method: keyof Guard, args: Argument[], returnByValue = true) {
  const functionDeclaration = `function(...args){return this.${method}(...args)}`;
  return run(session, "Runtime.callFunctionOn", { objectId, functionDeclaration, arguments: args, returnByValue });
}

async function resolveNode({ session, contextId }: Installed, backendNodeId: number): Promise<Argument> {
  const answer = await session.send("DOM.resolveNode", { backendNodeId, executionContextId: contextId });
  return { objectId: (answer as { object: Remote }).object.objectId };
}

export class Guards {
  readonly tree: FrameTree;
  readonly #plan: string;
  readonly #installed = new WeakMap<CdpFrame, Promise<Installed>>();

  constructor(tree: FrameTree, plan: string) {
    this.tree = tree;
    this.#plan = plan;
  }

  /** The frame has another document. */
  forget(frame: object): void {
    this.#installed.delete(frame as CdpFrame);
  }

  /** Rejects if the frame's document goes meanwhile. */
  async call<Method extends keyof Guard>(frame: CdpFrame, method: Method, ...args: Parameters<Guard[Method]>) {
    const installing = this.#guardOf(frame);
    const guard = await installing;
    await this.#noteChildren(frame, guard);
    const { value } = await invoke(
      guard,
      method,
      args.map((value) => ({ value })),
    );
    if (this.#installed.get(frame) !== installing) throw new Error("the frame's document has gone");
    return value as ReturnType<Guard[Method]>;
  }

  /** Gives the guard the closed shadow root of the focused element, if that has one. */
  async openFocusedRoot(frame: CdpFrame): Promise<void> {
    const guard = await this.#guardOf(frame);
    const { objectId } = await invoke(guard, "focused", [], false);
    const { node } = (await guard.session.send("DOM.describeNode", { objectId, depth: 0, pierce: true })) as {
      node: { shadowRoots?: { backendNodeId: number; shadowRootType: string }[] };
    };
    const root = node.shadowRoots?.find(({ shadowRootType }) => shadowRootType === "closed");
    await invoke(guard, "noteRoot", [{ objectId }, ...(root ? [await resolveNode(guard, root.backendNodeId)] : [])]);
    tell(guard.session, "Runtime.releaseObject", { objectId });
  }

  #guardOf(frame: CdpFrame): Promise<Installed> {
    const known = this.#installed.get(frame);
    if (known) return known;
    const installing = this.#install(frame);
    this.#installed.set(frame, installing);
    installing.catch(() => this.#installed.get(frame) === installing && this.forget(frame));
    return installing;
  }

  async #install({ id: frameId, session }: CdpFrame): Promise<Installed> {
    await this.tree.ready(session);
    const world = await session.send("Page.createIsolatedWorld", { frameId, worldName: WORLD });
    const contextId = (world as { executionContextId: number }).executionContextId;
    const expression = `${guardScript}(${this.#plan})`;
    const { objectId = "" } = await run(session, "Runtime.evaluate", { contextId, expression });
    return { session, contextId, objectId, noted: new Map() };
  }

  async #noteChildren(frame: CdpFrame, guard: Installed): Promise<void> {
    async function note({ id, url }: CdpFrame): Promise<void> {
      const owner = (await guard.session.send("DOM.getFrameOwner", { frameId: id })) as { backendNodeId: number };
      await invoke(guard, "noteFrame", [await resolveNode(guard, owner.backendNodeId), { value: id }, { value: url }]);
    }
    const children = this.tree.children(frame).slice(-MAX_CHILD_FRAMES);
    const entries = children.map((child) => {
      const key = `${child.id} ${child.url}`;
      // A frame that can't be placed takes no input.
      return [key, guard.noted.get(key) ?? note(child).catch(() => {})] as const;
    });
    guard.noted = new Map(entries);
    await Promise.all(guard.noted.values());
  }
}
