// What Python and the canvas say to each other. The other side is view.py, progress.py and engine/flow/operations.py.

export type Point = [x: number, y: number];
export type Ends = [source: string, target: string];

/** A kind of node, as the palette lists it. */
export type Entry = { type: string; title: string; group: string; icon: string; help: string };

export type Card = {
  id: string;
  position: Point;
  name: string;
  title: string;
  group: string;
  icon: string;
  summary: string;
  passRule: string;
  problems: string[];
  /** One of them keeps the flow from running. The others are warnings. */
  blocked: boolean;
};

export type Wire = { source: string; target: string; label: string; broken: boolean };

export type Note = { id: string; text: string; position: Point; size: Point };

/** The last operation applied from one sender, and the last one refused. */
export type Receipt = { number: number; refused: number; reason: string };

export type View = {
  flow: string;
  revision: string;
  palette: Entry[];
  mostUsed: string[];
  nextStep: string;
  cards: Card[];
  wires: Wire[];
  notes: Note[];
  canUndo: boolean;
  canRedo: boolean;
  receipts: Record<string, Receipt>;
  show: { node: string; request: string } | null;
};

export type Progress = {
  counts: string[];
  errors: string;
  rates: [target: string, rate: string][];
  bar: { kind: string; share: number }[];
  busy: boolean;
  outOfDate: boolean;
};

export type Edit =
  | { kind: "add"; id: string; type: string; position?: Point; after?: string; onto?: Ends }
  | { kind: "move"; positions: Record<string, Point> }
  | { kind: "connect"; source: string; target: string; replacing?: Ends }
  | { kind: "delete"; ids: string[]; wires: Ends[] }
  | { kind: "add_note"; id: string; position: Point }
  | { kind: "change_note"; id: string; text?: string; position?: Point; size?: Point }
  | { kind: "copy"; ids: string[] }
  | { kind: "paste"; id: string }
  | { kind: "duplicate"; id: string; ids: string[] }
  | { kind: "tidy" | "undo" | "redo" };

export type Operation = { sender: string; number: number; edit: Edit };

export type Message = { operations: Operation[]; selected: string | null; sent: string };
