// Draws the shape flow: ops and labels are HTML, which the browser measures and wraps, over edges in SVG.
import { Graph, layout, type EdgeLabel, type GraphLabel, type NodeLabel } from "@dagrejs/dagre";

import type { FlowNode, ShapeFlow } from "../src/shape-flow";
import { button, element, shape } from "./elements";
import type { Box } from "./viewport";

const MOST_FOLDED_SHOWN = 3;

export interface Drawing {
  whole: Box;
  /** What the reader needs most comes first: the cursor's op, the faults, then the nearest ops. */
  ops: { node: FlowNode; view: HTMLElement; box: Box }[];
}

function opButton(node: FlowNode, jump: (node: FlowNode) => void): HTMLElement {
  const title = [`Go to line ${String(node.range.start.line + 1)}`, ...node.folded].join("\n");
  const view = button(`op ${node.severity ?? ""}`, title, () => {
    jump(node);
  });
  // VS Code learns late that a page has the focus, and would then take it back from the editor.
  view.addEventListener("mousedown", (event) => {
    event.preventDefault();
  });
  if (node.within !== null) view.append(element("span", "within", `in ${node.within}`));
  view.append(element("span", "name", node.label));
  // Only the op that is looked at needs all of them.
  const most = node.isCursor || node.fault !== null ? 2 * MOST_FOLDED_SHOWN : MOST_FOLDED_SHOWN;
  const shown = node.folded.slice(0, node.folded.length > most ? most - 1 : most);
  if (shown.length < node.folded.length) shown.push(`and ${String(node.folded.length - shown.length)} more`);
  view.append(...shown.map((text) => element("span", "folded", text)));
  if (node.fault !== null) view.append(element("span", "fault", node.fault));
  view.classList.toggle("inner", node.within !== null);
  view.ariaCurrent = String(node.isCursor);
  return view;
}

function sizeOf(view: HTMLElement): { width: number; height: number } {
  return { width: view.offsetWidth, height: view.offsetHeight };
}

function place(view: HTMLElement, { x = 0, y = 0 }: { x?: number; y?: number }): Box {
  const { width, height } = sizeOf(view);
  const [left, top] = [Math.round(x - width / 2), Math.round(y - height / 2)];
  view.style.left = `${String(left)}px`;
  view.style.top = `${String(top)}px`;
  return { left, top, right: left + width, bottom: top + height };
}

function arrow({ points = [] }: EdgeLabel): SVGElement {
  return shape("polyline", { points: points.map(({ x, y }) => [x, y].join()).join(" "), "marker-end": "url(#head)" });
}

function arrowHead(): SVGElement {
  const marker = { id: "head", markerWidth: "7", markerHeight: "6", refX: "7", refY: "3", orient: "auto" };
  return shape("marker", marker, shape("path", { d: "M0,0 L7,3 L0,6 Z" }));
}

function byImportance(ops: Drawing["ops"]): Drawing["ops"] {
  const cursor = ops.find(({ node }) => node.isCursor)?.box;
  if (cursor === undefined) return ops;
  const distance = ({ left, top, right, bottom }: Box) =>
    Math.hypot(left + right - cursor.left - cursor.right, top + bottom - cursor.top - cursor.bottom);
  const rank = ({ isCursor, fault }: FlowNode) => 2 * Number(!isCursor) + Number(fault === null);
  return [...ops].sort((a, b) => rank(a.node) - rank(b.node) || distance(a.box) - distance(b.box));
}

export function draw(flow: ShapeFlow, picture: HTMLElement, jump: (node: FlowNode) => void): Drawing {
  const ops = flow.nodes.map((node) => ({ node, view: opButton(node, jump) }));
  const edges = flow.edges.map(({ from, to, label }, index) => ({
    id: { v: from, w: to, name: String(index) },
    view: element("span", "type", label.replace(", declared", "\ndeclared")),
  }));
  picture.replaceChildren(...[...ops, ...edges].map(({ view }) => view));

  const graph = new Graph<GraphLabel, NodeLabel, EdgeLabel>({ multigraph: true });
  graph.setGraph({ ranksep: 22, nodesep: 16, edgesep: 12, marginx: 4, marginy: 4 });
  for (const { node, view } of ops) graph.setNode(node.id, sizeOf(view));
  for (const { id, view } of edges) graph.setEdge(id, { ...sizeOf(view), labelpos: "c" });
  layout(graph);

  for (const { id, view } of edges) place(view, graph.edge(id));
  const { width = 0, height = 0 } = graph.graph();
  const arrows = edges.map(({ id }) => arrow(graph.edge(id)));
  picture.prepend(shape("svg", { width: String(width), height: String(height) }, arrowHead(), ...arrows));
  const placed = ops.map((op) => ({ ...op, box: place(op.view, graph.node(op.node.id)) }));
  return { whole: { left: 0, top: 0, right: width, bottom: height }, ops: byImportance(placed) };
}
