import { type NodeProps, NodeResizer } from "@xyflow/react";
import { useEffect, useRef, useState } from "react";

import { useBoard } from "./board";
import { Icon } from "./Icon";
import { type NoteNode, toPoint } from "./picture";
import { TYPING_PAUSE_MS } from "./typing";

export function Note({ id, data, selected }: NodeProps<NoteNode>) {
  const board = useBoard();
  const [draft, setDraft] = useState<string | null>(null);
  const box = useRef<HTMLTextAreaElement>(null);
  const isNew = useRef(selected && !data.text);

  useEffect(() => {
    // React Flow hides a node until it has measured it, and a hidden field takes no focus.
    if (isNew.current) requestAnimationFrame(() => box.current?.focus({ preventScroll: true }));
  }, []);

  useEffect(() => {
    if (draft === null || draft === data.text) return;
    const save = () => board.edit({ kind: "change_note", id, text: draft });
    const timer = setTimeout(save, TYPING_PAUSE_MS);
    addEventListener("pagehide", save);
    return () => {
      clearTimeout(timer);
      removeEventListener("pagehide", save);
    };
  }, [board, id, draft, data.text]);

  return (
    <div className="pb-note">
      <NodeResizer
        isVisible={selected}
        minWidth={120}
        minHeight={64}
        onResizeEnd={(_, { width, height, ...corner }) =>
          board.edit({ kind: "change_note", id, position: toPoint(corner), size: toPoint({ x: width, y: height }) })
        }
      />
      <Icon name="drag_handle" />
      <textarea
        ref={box}
        className="nodrag nowheel"
        aria-label="Note text"
        placeholder="Write a note…"
        value={draft ?? data.text}
        onChange={(event) => setDraft(event.target.value)}
        onBlur={() => {
          if (draft !== null && draft !== data.text) board.edit({ kind: "change_note", id, text: draft });
          setDraft(null);
        }}
      />
    </div>
  );
}
