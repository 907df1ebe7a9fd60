// Knows two script contexts of each frame: the page's own, and that of one isolated world.

import type { CdpFrame } from "./frame-tree.js";
import type { CdpSession } from "./session.js";

export interface Context {
  id: number;
  uniqueId: string;
  frameId: string;
  isOwn: boolean;
  session: CdpSession;
}

interface Created {
  context: { id: number; uniqueId: string; name: string; auxData?: { frameId?: string; isDefault?: boolean } };
}

type Place = Pick<CdpFrame, "id" | "session">;

export class Contexts {
  readonly #bySession = new WeakMap<CdpSession, Map<number, Context>>();

  constructor(private readonly world: string) {}

  /** Call it before `Runtime.enable`, which announces those that exist. */
  follow(session: CdpSession): void {
    const contexts = new Map<number, Context>();
    this.#bySession.set(session, contexts);
    session.on("Runtime.executionContextCreated", ({ context: { id, uniqueId, name, auxData } }: Created) => {
      const { frameId, isDefault: isOwn = false } = auxData ?? {};
      if (frameId && (isOwn || name === this.world)) contexts.set(id, { id, uniqueId, frameId, isOwn, session });
    });
    session.on("Runtime.executionContextDestroyed", (event: { executionContextId: number }) =>
      contexts.delete(event.executionContextId),
    );
    session.on("Runtime.executionContextsCleared", () => contexts.clear());
  }

  numbered(session: CdpSession, id: number): Context | undefined {
    return this.#bySession.get(session)?.get(id);
  }

  isolated(frame: Place): Context | undefined {
    return this.#find(frame, false);
  }

  own(frame: Place): Context | undefined {
    return this.#find(frame, true);
  }

  #find({ id, session }: Place, isOwn: boolean): Context | undefined {
    const contexts = [...(this.#bySession.get(session)?.values() ?? [])];
    return contexts.findLast((context) => context.frameId === id && context.isOwn === isOwn);
  }
}
