import type { Edit, Operation, Receipt } from "./protocol";

export const newId = () => crypto.randomUUID().slice(0, 8);

/**
 * Edits that Python has not yet confirmed. They are also kept in the browser's storage, so that the next tab to open
 * the flow delivers what a closed or reloaded one could not. Python applies each number of a sender once.
 */
export class Outbox {
  pending: Operation[];
  private readonly sender = newId();
  private readonly prefix: string;
  private count = 0;

  constructor(flow: string) {
    this.prefix = `proofboard:unsaved:${flow}:`;
    this.pending = Object.entries<string>(localStorage)
      .filter(([key]) => key.startsWith(this.prefix))
      .map(([, stored]) => JSON.parse(stored) as Operation)
      .sort((a, b) => a.number - b.number);
  }

  add(edit: Edit) {
    const operation = { sender: this.sender, number: ++this.count, edit };
    this.pending = [...this.pending, operation];
    localStorage.setItem(this.key(operation), JSON.stringify(operation));
  }

  /** Drops what was confirmed, and returns it with the reason for a refusal, if there was one. */
  settle(receipts: Record<string, Receipt>): { edit: Edit; refusal?: string }[] {
    const settled = this.pending.filter(({ sender, number }) => number <= (receipts[sender]?.number ?? 0));
    this.pending = this.pending.filter((operation) => !settled.includes(operation));
    for (const operation of settled) localStorage.removeItem(this.key(operation));
    return settled.map(({ sender, number, edit }) => ({
      edit,
      refusal: receipts[sender]?.refused === number ? receipts[sender].reason : undefined,
    }));
  }

  private key({ sender, number }: Operation) {
    return `${this.prefix}${sender}:${number}`;
  }
}
