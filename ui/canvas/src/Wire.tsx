import { BaseEdge, EdgeLabelRenderer, type EdgeProps, getBezierPath } from "@xyflow/react";

import { useBoard } from "./board";
import { IconButton } from "./Icon";
import { endsOf, type WireEdge } from "./picture";

const FITS_BETWEEN_NODES = 8;

export function Wire(props: EdgeProps<WireEdge>) {
  const board = useBoard();
  const [path, x, y] = getBezierPath(props);
  const label = props.data?.label ?? "";
  return (
    <g className="pb-wire" data-broken={props.data?.broken}>
      <BaseEdge path={path} interactionWidth={44} />
      <text x={x} y={y - 7}>
        {label.length <= FITS_BETWEEN_NODES
          ? label
          : label.split(" ").map((word, line) => (
              <tspan key={line} x={x} dy={line * 22}>
                {word}{" "}
              </tspan>
            ))}
      </text>
      {props.selected && (
        <EdgeLabelRenderer>
          <div className="pb-cut nopan" style={{ transform: `translate(-50%, 4px) translate(${x}px, ${y}px)` }}>
            <IconButton
              icon="close"
              label="Remove this wire"
              onClick={() => board.edit({ kind: "delete", ids: [], wires: [endsOf(props)] })}
            />
          </div>
        </EdgeLabelRenderer>
      )}
    </g>
  );
}
