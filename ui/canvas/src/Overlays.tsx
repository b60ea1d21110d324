// What floats over the graph: tools, the state of saving, refusals and first steps.
import { Panel } from "@xyflow/react";
import { useEffect } from "react";

import { useBoard } from "./board";
import { type Command, type Commands, keysOf } from "./commands";
import { Icon, IconButton } from "./Icon";
import { useStore } from "./store";

const NOTICE_MS = 8000;
const SAVING = {
  saved: ["check", "Saved"],
  saving: ["sync", "Saving…"],
  waiting: ["cloud_off", "Waiting for Proofboard. Your edits are kept."],
} as const;
const GESTURES = {
  "Select several": "Shift+drag, Shift+click",
  "Go through the nodes": "Tab, then Enter",
  "Move the selection": "Arrow keys",
};

function Tool({ command, disabled }: { command: Command; disabled?: boolean }) {
  const { icon, label, run } = command;
  return <IconButton icon={icon} label={label} keys={keysOf(command)} disabled={disabled} onClick={run} />;
}

export function Tools({ commands }: { commands: Commands }) {
  const board = useBoard();
  const view = useStore(board, (state) => state.view);
  const saving = useStore(board, (state) => state.saving);
  const nodes = useStore(board, (state) => state.nodes.filter((node) => node.selected).length);
  const wires = useStore(board, (state) => state.edges.some((edge) => edge.selected));
  const [savingIcon, savingText] = SAVING[saving];
  return (
    <>
      <Panel position="top-left" className="pb-tools" role="toolbar" aria-label="Edit">
        <Tool command={commands.palette} />
        <hr />
        <Tool command={commands.undo} disabled={!view.canUndo} />
        <Tool command={commands.redo} disabled={!view.canRedo} />
        <hr />
        <Tool command={commands.note} />
        <Tool command={commands.tidy} />
        <hr />
        <Tool command={commands.duplicate} disabled={!nodes} />
        <Tool command={commands.remove} disabled={!nodes && !wires} />
        {nodes > 1 && <Tool command={commands.wire} />}
      </Panel>
      <Panel position="top-right" className="pb-corner">
        <span className="pb-saving" role="status" data-state={saving}>
          <Icon name={savingIcon} />
          {savingText}
        </span>
        {nodes === 1 && <Tool command={commands.deselect} />}
      </Panel>
      <Panel position="bottom-left" className="pb-tools" role="toolbar" aria-label="View">
        <Tool command={commands.zoomOut} />
        <Tool command={commands.zoomIn} />
        <Tool command={commands.fit} />
        <hr />
        <Shortcuts commands={commands} />
      </Panel>
    </>
  );
}

function Shortcuts({ commands }: { commands: Commands }) {
  const rows = [...Object.entries(GESTURES), ...Object.values(commands).map((c) => [c.label, keysOf(c)] as const)];
  return (
    <details className="pb-shortcuts" onBlur={({ currentTarget }) => (currentTarget.open = false)}>
      <summary className="pb-button" aria-label="Keyboard shortcuts" title="Keyboard shortcuts">
        <Icon name="keyboard" />
      </summary>
      <dl>
        {rows.map(([label, keys]) => (
          <div key={label}>
            <dt>{label}</dt>
            <dd>{keys}</dd>
          </div>
        ))}
      </dl>
    </details>
  );
}

export function Notice() {
  const board = useBoard();
  const notice = useStore(board, (state) => state.notice);
  useEffect(() => {
    if (!notice) return;
    const timer = setTimeout(() => board.set({ notice: null }), NOTICE_MS);
    return () => clearTimeout(timer);
  }, [board, notice]);
  return (
    notice && (
      <div className="pb-notice" role="alert">
        <Icon name="block" />
        {notice.text}
      </div>
    )
  );
}

export function NextStep() {
  const text = useStore(useBoard(), ({ view }) => view.nextStep);
  return (
    text && (
      <p className="pb-next-step">
        <Icon name="lightbulb" />
        {text}
      </p>
    )
  );
}

const FIRST_STEPS = [
  ["Sources", "table", "Your cases", "Questions from a file"],
  ["Augmentors", "tune", "Variations", "Tones, typos (optional)"],
  ["Targets", "smart_toy", "What you test", "A model or your app"],
  ["Evaluators", "fact_check", "The checks", "What counts as a pass"],
] as const;

export function FirstSteps() {
  return (
    <div className="pb-first-steps">
      <h2>Start with a Dataset</h2>
      <p>Click a node in the list on the left, or drag it here. Each one is wired in for you.</p>
      <ol>
        {FIRST_STEPS.map(([group, icon, title, help]) => (
          <li key={group} data-group={group}>
            <span className="pb-badge">
              <Icon name={icon} />
            </span>
            <strong>{title}</strong>
            <small>{help}</small>
          </li>
        ))}
      </ol>
    </div>
  );
}
