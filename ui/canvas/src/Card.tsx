import { Handle, type NodeProps, Position } from "@xyflow/react";
import { memo } from "react";

import { Icon } from "./Icon";
import type { CardNode } from "./picture";
import { progress } from "./progress";
import type { Card as CardData } from "./protocol";
import { useStore } from "./store";

export const Card = ({ data }: NodeProps<CardNode>) => <Face card={data} />;

// Apart from Card, whose props change with every step of a drag.
const Face = memo(function Face({ card }: { card: CardData }) {
  const [problem, ...more] = card.problems;
  return (
    <div className="pb-card" data-group={card.group} data-blocked={card.blocked}>
      <Handle type="target" position={Position.Left} />
      <header>
        <span className="pb-badge">
          <Icon name={card.icon} />
        </span>
        <span>
          <strong title={card.name}>{card.name}</strong>
          {!card.name.startsWith(card.title) && <small>{card.title}</small>}
        </span>
      </header>
      {card.summary && (
        <p className="pb-summary" title={card.summary}>
          <WithColumns text={card.summary} />
        </p>
      )}
      {card.passRule && (
        <p className="pb-rule" title={card.passRule}>
          <Icon name="check_circle" />
          <WithColumns text={card.passRule} />
        </p>
      )}
      {problem && (
        <p className="pb-problem" title={card.problems.join("\n")}>
          <Icon name={card.blocked ? "error" : "warning"} />
          <span>{more.length ? `${card.problems.length} problems. ${problem}` : problem}</span>
        </p>
      )}
      <LatestRun id={card.id} />
      <Handle type="source" position={Position.Right} />
    </div>
  );
});

/** A template's `{{column}}` is drawn as a tag, so that nobody has to read its syntax. */
function WithColumns({ text }: { text: string }) {
  const parts = text.split(/\{\{([^{}"]+)\}\}/);
  return <span>{parts.map((part, place) => (place % 2 ? <mark key={place}>{part}</mark> : part))}</span>;
}

function LatestRun({ id }: { id: string }) {
  const run = useStore(progress, ({ nodes }) => nodes.get(id));
  if (!run) return null;
  return (
    <footer data-busy={run.busy} data-out-of-date={run.outOfDate}>
      <div className="pb-bar">
        {run.bar.map(({ kind, share }) => (
          <i key={kind} data-kind={kind} style={{ width: `${100 * share}%` }} />
        ))}
      </div>
      {run.rates.map(([target, rate]) => (
        <div key={target} className="pb-rate" title={target}>
          <span>
            <bdi>{target}</bdi>
          </span>
          <b>{rate}</b>
        </div>
      ))}
      <div className="pb-counts">
        {run.counts.map((text) => (
          <span key={text}>{text}</span>
        ))}
        {run.errors && <span className="pb-errors">{run.errors}</span>}
      </div>
      {run.outOfDate && (
        <span className="pb-out-of-date" title="The flow or its data changed after this run. Run it again.">
          Out of date
        </span>
      )}
    </footer>
  );
}
