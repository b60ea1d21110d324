import { same } from "./picture";
import type { Progress } from "./protocol";
import { Store } from "./store";

/** The latest run, by node. It arrives apart from the graph, so that a refresh cannot disturb an edit. */
export const progress = new Store({ nodes: new Map<string, Progress>() });

export function showProgress({ data }: { data: Record<string, Progress> }) {
  const before = progress.state.nodes;
  const unlessSame = (id: string, fresh: Progress) => (same(before.get(id), fresh) ? before.get(id)! : fresh);
  progress.set({ nodes: new Map(Object.entries(data).map(([id, fresh]) => [id, unlessSame(id, fresh)])) });
}
