// Keeping what the user works on in sight.
import { getViewportForBounds, type Rect, useReactFlow, type Viewport } from "@xyflow/react";
import { type RefObject, useEffect } from "react";

import { useBoard } from "./board";
import { same } from "./picture";

export const FIT = { maxZoom: 1, padding: { x: "24px", y: "64px" } } as const;
const SMALLEST_READABLE_ZOOM = 0.6;
const MARGIN = { x: 20, y: 56 }; // The tools float above and below.

/** The least shift along one axis that brings a span inside the window. Its start wins if it cannot fit. */
const shift = (start: number, length: number, window: number, margin: number) =>
  Math.max(margin - start, Math.min(0, window - margin - start - length));

function panTo(box: Rect, { x, y, zoom }: Viewport, width: number, height: number): Viewport {
  return {
    x: x + shift(x + box.x * zoom, box.width * zoom, width, MARGIN.x),
    y: y + shift(y + box.y * zoom, box.height * zoom, height, MARGIN.y),
    zoom,
  };
}

export function useSight(stage: RefObject<HTMLElement | null>) {
  const board = useBoard();
  const flow = useReactFlow();

  useEffect(() => {
    const element = stage.current!;
    const reveal = (ids: string[] | "all") => {
      const { clientWidth: width, clientHeight: height } = element;
      const now = flow.getViewport();
      const everything = flow.getNodesBounds(board.state.nodes.map(({ id }) => id));
      const whole = getViewportForBounds(everything, width, height, 0.1, ids === "all" ? 1 : now.zoom, FIT.padding);
      if (ids === "all") return flow.setViewport(whole, { duration: 200 });
      const present = ids.filter((id) => flow.getNode(id));
      const panned = panTo(flow.getNodesBounds(present), now, width, height);
      if (!present.length || (panned.x === now.x && panned.y === now.y)) return;
      const best = whole.zoom >= SMALLEST_READABLE_ZOOM ? whole : panned;
      return flow.setViewport(best, { duration: 200, interpolate: "linear" });
    };

    let handled = board.state.reveal;
    const unsubscribe = board.subscribe(() => {
      const wanted = board.state.reveal;
      if (!wanted || wanted === handled || !board.state.nodes.every((node) => node.measured)) return;
      handled = wanted;
      requestAnimationFrame(() => void reveal(wanted.ids));
    });
    // The settings open over the right of the canvas, which must not hide the selected node, nor others needlessly.
    let widthBefore = element.clientWidth;
    const resizes = new ResizeObserver(() => {
      const { clientWidth: width, clientHeight: height } = element;
      const now = flow.getViewport();
      const ids = board.state.nodes.map(({ id }) => id);
      const all = flow.getNodesBounds(ids);
      const showedAll = same(panTo(all, now, widthBefore, height), { x: now.x, y: now.y, zoom: now.zoom });
      const canShowAll = all.width * SMALLEST_READABLE_ZOOM + 3 * MARGIN.x <= width;
      widthBefore = width;
      if (board.selected) void reveal(showedAll && canShowAll ? ids : [board.selected]);
    });
    resizes.observe(element);
    return () => {
      unsubscribe();
      resizes.disconnect();
    };
  }, [board, flow, stage]);
}
