// Everything the toolbar and the keyboard can do.
import { useReactFlow } from "@xyflow/react";
import type { KeyboardEvent, RefObject } from "react";

import { useBoard } from "./board";
import { newId } from "./outbox";
import { endsOf, toPoint } from "./picture";
import { FIT } from "./sight";

export type Command = { label: string; icon: string; keys: string[]; run: () => void };
export type Commands = ReturnType<typeof useCommands>;

const command = (label: string, icon: string, keys: string[], run: () => unknown): Command => ({
  label,
  icon,
  keys,
  run: () => void run(),
});

export function useCommands(stage: RefObject<HTMLElement | null>, palette: { search: () => void; toggle: () => void }) {
  const board = useBoard();
  const flow = useReactFlow();
  const chosen = () => board.state.nodes.filter((node) => node.selected);
  const ids = () => chosen().map(({ id }) => id);

  const copy = () => ids().length && board.edit({ kind: "copy", ids: ids() });
  const remove = () => {
    const wires = board.state.edges.filter((edge) => edge.selected).map(endsOf);
    if (ids().length || wires.length) board.edit({ kind: "delete", ids: ids(), wires });
    deselect();
  };
  const deselect = () => {
    board.select([]);
    stage.current?.focus();
  };
  const wire = () => {
    const cards = chosen().filter(({ type }) => type === "card");
    const chain = cards.sort((a, b) => a.position.x - b.position.x).map(({ id }) => id);
    chain.slice(1).forEach((target, index) => board.edit({ kind: "connect", source: chain[index]!, target }));
  };
  const addNote = () => {
    const { left, top } = stage.current!.getBoundingClientRect();
    const id = newId();
    board.edit({ kind: "add_note", id, position: toPoint(flow.screenToFlowPosition({ x: left + 48, y: top + 72 })) });
    board.select([id]);
  };

  return {
    search: command("Search for a node", "search", ["/"], palette.search),
    palette: command("Hide or show the palette", "dock_to_right", ["P"], palette.toggle),
    undo: command("Undo", "undo", ["Ctrl+Z"], () => board.edit({ kind: "undo" })),
    redo: command("Redo", "redo", ["Ctrl+Shift+Z", "Ctrl+Y"], () => board.edit({ kind: "redo" })),
    all: command("Select all", "select_all", ["Ctrl+A"], () => board.select(board.state.nodes.map(({ id }) => id))),
    deselect: command("Close the settings", "right_panel_close", ["Escape"], deselect),
    copy: command("Copy", "content_copy", ["Ctrl+C"], copy),
    cut: command("Cut", "content_cut", ["Ctrl+X"], () => [copy(), remove()]),
    paste: command("Paste", "content_paste", ["Ctrl+V"], () => board.edit({ kind: "paste", id: newId() })),
    duplicate: command("Duplicate", "library_add", ["Ctrl+D"], () => {
      if (ids().length) board.edit({ kind: "duplicate", id: newId(), ids: ids() });
    }),
    remove: command("Delete", "delete", ["Delete", "Backspace"], remove),
    wire: command("Wire the selected nodes", "conversion_path", ["W"], wire),
    note: command("Add a note", "sticky_note_2", ["N"], addNote),
    tidy: command("Tidy the layout", "auto_awesome_mosaic", ["T"], () => board.edit({ kind: "tidy" })),
    fit: command("Fit the flow in view", "fit_screen", ["F"], () => flow.fitView({ ...FIT, duration: 200 })),
    zoomIn: command("Zoom in", "add", ["+", "="], () => flow.zoomIn({ duration: 120 })),
    zoomOut: command("Zoom out", "remove", ["-"], () => flow.zoomOut({ duration: 120 })),
  };
}

const ON_MAC = navigator.userAgent.includes("Mac");

export const keysOf = ({ keys: [first = ""] }: Command) => (ON_MAC ? first.replace("Ctrl", "⌘") : first);

export function handleKey(event: KeyboardEvent, commands: Commands) {
  // React Flow listens for these on the document. Any other key would reach Streamlit's own shortcuts.
  if (["Shift", "Control", "Meta", " "].includes(event.key)) return;
  event.stopPropagation();
  if (event.altKey || (event.target as Element).matches("input, textarea")) return;
  const modifiers = event.ctrlKey || event.metaKey ? (event.shiftKey ? "Ctrl+Shift+" : "Ctrl+") : "";
  const pressed = modifiers + (event.key.length === 1 ? event.key.toUpperCase() : event.key);
  const match = Object.values(commands).find(({ keys }) => keys.includes(pressed));
  if (match) {
    event.preventDefault();
    match.run();
  }
}
