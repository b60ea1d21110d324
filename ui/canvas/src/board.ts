import type { EdgeChangeset, NodeChangeset, Viewport } from "@xyflow/react";
import { createContext, use } from "react";

import { newId, Outbox } from "./outbox";
import { type BoardNode, foresee, mergeEdges, mergeNodes, toPoint, type WireEdge } from "./picture";
import type { Edit, Message, Point, View } from "./protocol";
import { Store } from "./store";

const SEND_GAP_MS = 80;
const FIRST_RETRY_MS = 2000;
const LONGEST_RETRY_MS = 16000;

type State = {
  view: View;
  nodes: BoardNode[];
  edges: WireEdge[];
  saving: "saved" | "saving" | "waiting";
  notice: { text: string } | null;
  /** A new object asks the canvas to bring these nodes, or all of them, into sight. */
  reveal: { ids: string[] | "all" } | null;
};

/** What a tab keeps across reloads and visits to other pages. */
type Place = { viewport?: Viewport; selection?: string[]; shown?: string };

/** One open flow: Python's last view, with the edits that it has not confirmed drawn over it. */
export class Board extends Store<State> {
  place: Place;
  private selection: Set<string>;
  private readonly outbox: Outbox;
  private readonly otherTabs: BroadcastChannel;
  private timer?: number;
  private lastSent = 0;

  constructor(
    view: View,
    private deliver: (message: Message) => void,
  ) {
    super({ view, nodes: [], edges: [], saving: "saved", notice: null, reveal: null });
    this.place = JSON.parse(sessionStorage.getItem(this.placeKey) ?? "{}") as Place;
    this.selection = new Set(this.place.selection);
    this.outbox = new Outbox(view.flow);
    this.otherTabs = new BroadcastChannel(`proofboard:${view.flow}`);
    this.otherTabs.onmessage = ({ data }) => data !== this.state.view.revision && this.send();
    if (this.selection.size || this.outbox.pending.length) this.send();
  }

  receive(view: View, deliver: (message: Message) => void) {
    this.deliver = deliver;
    if (view.revision !== this.state.view.revision) this.otherTabs.postMessage(view.revision);
    const settled = this.outbox.settle(view.receipts);
    this.draw(view);
    for (const { edit, refusal } of settled) {
      if (refusal) this.set({ notice: { text: refusal } });
      else this.follow(edit);
    }
    if (view.show && view.show.request !== this.place.shown) {
      this.remember({ shown: view.show.request });
      this.show([view.show.node]);
    }
  }

  edit(edit: Edit) {
    this.outbox.add(edit);
    if (this.state.notice) this.set({ notice: null });
    this.draw();
    this.send();
  }

  select(ids: string[]) {
    const before = this.selected;
    this.selection = new Set(ids);
    this.remember({ selection: ids });
    this.draw();
    if (this.selected !== before) this.send();
  }

  /** The node whose settings are open. It may be one that Python has yet to add. */
  get selected(): string | null {
    const [first = null, ...others] = this.selection;
    return others.length ? null : first;
  }

  changeNodes = (changes: NodeChangeset<BoardNode>) => {
    const before = new Map(this.state.nodes.map((node) => [node.id, node]));
    const nodes = changes.applyTo(this.state.nodes);
    const positions: Record<string, Point> = {};
    for (const { id, position, dragging, resizing } of nodes) {
      const old = before.get(id);
      const letGo = !dragging && !resizing && !old?.resizing && (old?.dragging === true || old?.position !== position);
      if (letGo) positions[id] = toPoint(position);
    }
    this.set({ nodes });
    const selection = nodes.filter((node) => node.selected).map(({ id }) => id);
    if (Object.keys(positions).length) this.edit({ kind: "move", positions });
    if (nodes.some((node) => node.selected !== before.get(node.id)?.selected)) this.select(selection);
  };

  changeEdges = (changes: EdgeChangeset<WireEdge>) => this.set({ edges: changes.applyTo(this.state.edges) });

  remember(changes: Place) {
    this.place = { ...this.place, ...changes };
    sessionStorage.setItem(this.placeKey, JSON.stringify(this.place));
  }

  close() {
    clearTimeout(this.timer);
    this.otherTabs.close();
  }

  private get placeKey() {
    return `proofboard:place:${this.state.view.flow}`;
  }

  private draw(view = this.state.view) {
    const { pending } = this.outbox;
    const { nodes, edges, saving } = this.state;
    const foreseen = pending.reduce((sofar, { edit }) => foresee(sofar, edit), view);
    this.set({
      view,
      nodes: mergeNodes(nodes, foreseen, this.selection),
      edges: mergeEdges(edges, foreseen),
      saving: !pending.length ? "saved" : saving === "saved" ? "saving" : saving,
    });
  }

  /** Turns the eye to what a confirmed edit made. The ids of copies start with the id of their edit. */
  private follow(edit: Edit) {
    if (edit.kind === "tidy") this.set({ reveal: { ids: "all" } });
    if (edit.kind === "add" && !edit.position) this.set({ reveal: { ids: [edit.id] } });
    if (edit.kind === "paste" || edit.kind === "duplicate") {
      this.show(this.state.nodes.map(({ id }) => id).filter((id) => id.startsWith(edit.id)));
    }
  }

  private show(ids: string[]) {
    this.select(ids);
    this.set({ reveal: { ids } });
  }

  /** Every message holds all that is unconfirmed, so it does not matter which of them Streamlit drops. */
  private send() {
    const attempt = (patience: number) => {
      this.lastSent = performance.now();
      this.deliver({ operations: this.outbox.pending, selected: this.selected, sent: newId() });
      this.timer = window.setTimeout(() => {
        if (!this.outbox.pending.length) return;
        this.set({ saving: "waiting" });
        attempt(Math.min(2 * patience, LONGEST_RETRY_MS));
      }, patience);
    };
    clearTimeout(this.timer);
    this.timer = window.setTimeout(() => attempt(FIRST_RETRY_MS), this.lastSent + SEND_GAP_MS - performance.now());
  }
}

export const BoardContext = createContext<Board | null>(null);

export const useBoard = () => use(BoardContext)!;
