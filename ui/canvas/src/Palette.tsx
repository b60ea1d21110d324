import { type Ref, useState } from "react";

import { useBoard } from "./board";
import { Icon } from "./Icon";
import { newId } from "./outbox";
import type { Entry } from "./protocol";
import { useStore } from "./store";

export const DRAGGED_TYPE = "application/x-proofboard-node";

/** Matches in the title come first, so that Enter adds the node that was named. */
function matching(palette: Entry[], query: string): Entry[] {
  const words = query.toLowerCase().split(/\s+/);
  const hasAll = (text: string) => words.every((word) => text.toLowerCase().includes(word));
  const named = palette.filter(({ title }) => hasAll(title));
  return [...new Set([...named, ...palette.filter(({ title, group, help }) => hasAll(`${title} ${group} ${help}`))])];
}

export function Palette({ searchBox, hidden }: { searchBox: Ref<HTMLInputElement>; hidden: boolean }) {
  const board = useBoard();
  const palette = useStore(board, ({ view }) => view.palette);
  const mostUsed = useStore(board, ({ view }) => view.mostUsed);
  const [query, setQuery] = useState("");
  const entries = matching(palette, query);
  const groups = [...new Set(entries.map(({ group }) => group))];

  const add = ({ type }: Entry) => {
    const id = newId();
    board.edit({ kind: "add", id, type, after: board.selected ?? undefined });
    board.select([id]);
    setQuery("");
  };

  return (
    <aside className="pb-palette" aria-label="Palette" hidden={hidden}>
      <label className="pb-search">
        <Icon name="search" />
        <input
          ref={searchBox}
          placeholder="Search nodes"
          value={query}
          onChange={(event) => setQuery(event.target.value)}
          onKeyDown={({ key }) => {
            if (key === "Enter" && query && entries[0]) add(entries[0]);
            if (key === "Escape") setQuery("");
          }}
        />
      </label>
      <nav className="pb-jumps" aria-label="Groups">
        {groups.map((group) => (
          <button
            key={group}
            data-group={group}
            onClick={({ currentTarget }) => {
              const list = currentTarget.closest("aside")!.querySelector(".pb-entries")!;
              list.scrollTop = list.querySelector<HTMLElement>(`section[data-group="${group}"]`)!.offsetTop;
            }}
          >
            {group}
          </button>
        ))}
      </nav>
      <div className="pb-entries">
        {!query && (
          <section>
            <h3>Most used</h3>
            <div className="pb-tiles">
              {palette
                .filter(({ type }) => mostUsed.includes(type))
                .map((entry) => (
                  <PaletteEntry key={entry.type} entry={entry} add={() => add(entry)} />
                ))}
            </div>
          </section>
        )}
        {groups.map((group) => (
          <section key={group} data-group={group}>
            <h3>{group}</h3>
            {entries
              .filter((entry) => entry.group === group)
              .map((entry) => (
                <PaletteEntry key={entry.type} entry={entry} add={() => add(entry)} />
              ))}
          </section>
        ))}
        {!entries.length && <p className="pb-nothing">No node matches “{query}”. Try another word.</p>}
      </div>
    </aside>
  );
}

function PaletteEntry({ entry, add }: { entry: Entry; add: () => void }) {
  // Not a <button>, which Firefox does not let one drag.
  return (
    <div
      className="pb-entry"
      data-group={entry.group}
      role="button"
      tabIndex={0}
      aria-label={`Add ${entry.title}`}
      title={entry.help}
      draggable
      onDragStart={({ dataTransfer }) => dataTransfer.setData(DRAGGED_TYPE, entry.type)}
      onClick={add}
      onKeyDown={({ key }) => (key === "Enter" || key === " ") && add()}
    >
      <span className="pb-badge">
        <Icon name={entry.icon} />
      </span>
      <span>
        <strong>{entry.title}</strong>
        <small>{entry.help}</small>
      </span>
    </div>
  );
}
