import {
  Background,
  MiniMap,
  type OnConnectEnd,
  ReactFlow,
  SelectionMode,
  useReactFlow,
  useViewportStore,
} from "@xyflow/react";
import { type DragEvent, type ReactNode, useCallback, useRef, useState } from "react";
import { flushSync } from "react-dom";

import { useBoard } from "./board";
import { Card } from "./Card";
import { handleKey, useCommands } from "./commands";
import { Note } from "./Note";
import { newId } from "./outbox";
import { FirstSteps, NextStep, Notice, Tools } from "./Overlays";
import { DRAGGED_TYPE, Palette } from "./Palette";
import { type BoardNode, endsOf, toPoint, type WireEdge } from "./picture";
import type { Ends } from "./protocol";
import { FIT, useSight } from "./sight";
import { useStore } from "./store";
import { Wire } from "./Wire";

const NODE_TYPES = { card: Card, note: Note };
const EDGE_TYPES = { wire: Wire };
const MULTI_SELECT_KEYS = ["Shift", "Control", "Meta"];
const POINTER_IN_CARD = { x: 92, y: 24 };
const MAP_FROM_NODES = 12;
const LEGIBLE_FROM_ZOOM = 0.25;
const MAP_SIZE = { width: 150, height: 96 };
const CARD = ".react-flow__node-card";

// React Flow lets a wire's end be picked up only if it has this handler.
const leaveToFinishWire = () => undefined;

const wireUnder = ({ target }: DragEvent) => (target as Element).closest<SVGElement>(".react-flow__edge");

export function Editor() {
  const board = useBoard();
  const flow = useReactFlow();
  const stage = useRef<HTMLDivElement>(null);
  const searchBox = useRef<HTMLInputElement>(null);
  const [paletteHidden, hidePalette] = useState(false);
  const commands = useCommands(stage, {
    search: () => {
      flushSync(() => hidePalette(false));
      searchBox.current?.focus();
    },
    toggle: () => {
      hidePalette(!paletteHidden);
      stage.current?.focus();
    },
  });
  useSight(stage);

  const drop = (event: DragEvent) => {
    event.preventDefault();
    const type = event.dataTransfer.getData(DRAGGED_TYPE);
    if (!type) return;
    const { x, y } = flow.screenToFlowPosition({ x: event.clientX, y: event.clientY });
    const position = toPoint({ x: x - POINTER_IN_CARD.x, y: y - POINTER_IN_CARD.y });
    const wire = wireUnder(event);
    wire?.removeAttribute("data-drop");
    const id = newId();
    board.edit({ kind: "add", id, type, position, onto: wire ? (JSON.parse(wire.dataset.id!) as Ends) : undefined });
    board.select([id]);
    stage.current?.focus();
  };

  return (
    <div className="pb-editor" onKeyDown={(event) => handleKey(event, commands)}>
      <Palette searchBox={searchBox} hidden={paletteHidden} />
      <div
        ref={stage}
        className="pb-stage"
        tabIndex={-1}
        data-testid="canvas"
        onDragOver={(event) => event.dataTransfer.types.includes(DRAGGED_TYPE) && event.preventDefault()}
        onDragEnter={(event) => wireUnder(event)?.setAttribute("data-drop", "")}
        onDragLeave={(event) => wireUnder(event)?.removeAttribute("data-drop")}
        onDrop={drop}
      >
        <Graph>
          <Tools commands={commands} />
        </Graph>
        <Notice />
      </div>
    </div>
  );
}

function Graph({ children }: { children: ReactNode }) {
  const board = useBoard();
  const nodes = useStore(board, (state) => state.nodes);
  const edges = useStore(board, (state) => state.edges);
  const [start] = useState({ viewport: board.place.viewport, fit: !board.place.viewport && nodes.length > 0 });
  const replacing = useRef<Ends>(undefined);
  const far = useViewportStore(({ transform: [, , zoom] }) => zoom < LEGIBLE_FROM_ZOOM);

  // A wire may be let go anywhere on a node, not only on its handle.
  const finishWire: OnConnectEnd = useCallback(
    (event, { fromHandle, toNode }) => {
      const landed = toNode?.id ?? (event.composedPath()[0] as Element).closest<HTMLElement>(CARD)?.dataset.id;
      if (fromHandle && landed && landed !== fromHandle.nodeId) {
        const [source, target] =
          fromHandle.type === "source" ? [fromHandle.nodeId, landed] : [landed, fromHandle.nodeId];
        board.edit({ kind: "connect", source, target, replacing: replacing.current });
      }
      replacing.current = undefined;
    },
    [board],
  );
  const pickUpWire = useCallback((_: unknown, edge: WireEdge) => (replacing.current = endsOf(edge)), []);

  return (
    <ReactFlow<BoardNode, WireEdge>
      className={far ? "pb-far" : undefined}
      nodes={nodes}
      edges={edges}
      nodeTypes={NODE_TYPES}
      edgeTypes={EDGE_TYPES}
      onNodesChange={board.changeNodes}
      onEdgesChange={board.changeEdges}
      onConnectEnd={finishWire}
      onReconnectStart={pickUpWire}
      onReconnect={leaveToFinishWire}
      onMoveEnd={(_, viewport) => board.remember({ viewport })}
      defaultViewport={start.viewport ?? { x: 48, y: 200, zoom: 1 }}
      fitView={start.fit}
      fitViewOptions={FIT}
      minZoom={0.1}
      maxZoom={1.75}
      connectionRadius={32}
      connectOnClick={false}
      deleteKeyCode={null}
      multiSelectionKeyCode={MULTI_SELECT_KEYS}
      selectionMode={SelectionMode.Partial}
      selectNodesOnDrag={false}
      nodeDragThreshold={3}
      elevateNodesOnSelect={false}
      zoomOnDoubleClick={false}
    >
      <Background gap={20} size={1.5} />
      {nodes.length >= MAP_FROM_NODES && <MiniMap pannable zoomable style={MAP_SIZE} />}
      {nodes.length ? <NextStep /> : <FirstSteps />}
      {children}
    </ReactFlow>
  );
}
