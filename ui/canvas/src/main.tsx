import { ReactFlowProvider } from "@xyflow/react";
import flowStyles from "@xyflow/react/dist/base.css";
import { createRoot } from "react-dom/client";

import { Board, BoardContext } from "./board";
import { Editor } from "./Editor";
import type { Message, View } from "./protocol";
import frameStyles from "./styles/frame.css";
import graphStyles from "./styles/graph.css";
import paletteStyles from "./styles/palette.css";
import { saveAsTyped } from "./typing";

export { showProgress } from "./progress";

type Component = { data: View; parentElement: ShadowRoot; setStateValue: (name: string, value: Message) => void };

const mounted = new WeakMap<ShadowRoot, { board: Board; close: () => void }>();

addEventListener("input", saveAsTyped);

function mount(parent: ShadowRoot, board: Board) {
  const container = parent.appendChild(document.createElement("div"));
  container.style.height = "100%";
  const root = createRoot(container);
  root.render(
    <BoardContext value={board}>
      <style>{flowStyles + frameStyles + paletteStyles + graphStyles}</style>
      <ReactFlowProvider>
        <Editor />
      </ReactFlowProvider>
    </BoardContext>,
  );
  const close = () => {
    mounted.delete(parent);
    board.close();
    root.unmount();
    container.remove();
  };
  mounted.set(parent, { board, close });
}

/** Streamlit calls this with each new view. */
export function showCanvas({ data, parentElement, setStateValue }: Component) {
  const deliver = (message: Message) => setStateValue("message", message);
  const current = mounted.get(parentElement);
  if (current?.board.state.view.flow !== data.flow) {
    current?.close();
    mount(parentElement, new Board(data, deliver));
  }
  mounted.get(parentElement)?.board.receive(data, deliver);
  // Streamlit also calls the clean-up of a component that stays on the page.
  return () => parentElement.isConnected || mounted.get(parentElement)?.close();
}
