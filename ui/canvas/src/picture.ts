// From Python's view to React Flow's nodes and edges.
import type { Edge, Node, XYPosition } from "@xyflow/react";

import type { Card, Edit, Ends, Note, Point, View, Wire } from "./protocol";

export type CardNode = Node<Card, "card">;
export type NoteNode = Node<Note, "note">;
export type BoardNode = CardNode | NoteNode;
export type WireEdge = Edge<Wire, "wire">;

export const toPoint = ({ x, y }: XYPosition): Point => [Math.round(x), Math.round(y)];
export const endsOf = ({ source, target }: { source: string; target: string }): Ends => [source, target];
export const same = (a: unknown, b: unknown) => JSON.stringify(a) === JSON.stringify(b);

/** How an edit looks until Python's answer replaces it. What needs a decision is not foreseen. */
export function foresee(view: View, edit: Edit): View {
  const { cards, notes, wires } = view;
  switch (edit.kind) {
    case "add": {
      const entry = view.palette.find(({ type }) => type === edit.type);
      if (!entry || !edit.position || cards.some(({ id }) => id === edit.id)) return view;
      const blank = {
        id: edit.id,
        position: edit.position,
        name: entry.title,
        summary: "",
        passRule: "",
        problems: [],
        blocked: false,
      };
      return { ...view, cards: [...cards, { ...entry, ...blank }] };
    }
    case "move": {
      const moved = <T extends Card | Note>(item: T) => ({
        ...item,
        position: edit.positions[item.id] ?? item.position,
      });
      return { ...view, cards: cards.map(moved), notes: notes.map(moved) };
    }
    case "connect": {
      const others = wires.filter((wire) => !same(endsOf(wire), endsOf(edit)) && !same(endsOf(wire), edit.replacing));
      return { ...view, wires: [...others, { source: edit.source, target: edit.target, label: "", broken: false }] };
    }
    case "delete": {
      const kept = ({ id }: Card | Note) => !edit.ids.includes(id);
      const cut = (ends: Ends) => ends.some((id) => edit.ids.includes(id)) || edit.wires.some((e) => same(e, ends));
      return {
        ...view,
        cards: cards.filter(kept),
        notes: notes.filter(kept),
        wires: wires.filter((wire) => !cut(endsOf(wire))),
      };
    }
    case "change_note":
      return { ...view, notes: notes.map((note) => (note.id === edit.id ? { ...note, ...edit } : note)) };
    default:
      return view;
  }
}

/** Unchanged nodes stay the same objects, so that React Flow neither redraws nor measures them again. */
export function mergeNodes(before: BoardNode[], view: View, selection: Set<string>): BoardNode[] {
  const known = new Map(before.map((node) => [node.id, node]));
  const place = ({ id, position: [x, y] }: Card | Note) => ({ id, position: { x, y }, selected: selection.has(id) });
  const notes = view.notes.map((note): NoteNode => {
    const [width, height] = note.size;
    return { ...place(note), type: "note", data: note, width, height, ariaLabel: "Note" };
  });
  const cards = view.cards.map((card): CardNode => ({
    ...place(card),
    type: "card",
    data: card,
    ariaLabel: card.name,
  }));
  return [...notes, ...cards].map((fresh) => {
    const old = known.get(fresh.id);
    if (!old) return fresh;
    const inHand = old.dragging === true || old.resizing === true;
    if (!inHand && !(same(old.data, fresh.data) && same(old.position, fresh.position))) {
      return { ...fresh, measured: old.measured };
    }
    return old.selected === fresh.selected ? old : { ...old, selected: fresh.selected };
  });
}

export function mergeEdges(before: WireEdge[], view: View): WireEdge[] {
  const known = new Map(before.map((edge) => [edge.id, edge]));
  const names = new Map(view.cards.map(({ id, name }) => [id, name]));
  return view.wires.map((wire) => {
    const { source, target } = wire;
    const id = JSON.stringify(endsOf(wire));
    const ariaLabel = `Wire from ${names.get(source)} to ${names.get(target)}`;
    const old = known.get(id);
    if (old?.ariaLabel === ariaLabel && same(old.data, wire)) return old;
    return { id, source, target, type: "wire", data: wire, ariaLabel, selected: old?.selected };
  });
}
