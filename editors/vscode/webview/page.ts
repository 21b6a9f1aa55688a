// Draws the shape flow: ops and labels are HTML, which the browser measures and wraps, over edges in SVG.
import { Graph, layout, type EdgeLabel, type GraphLabel, type NodeLabel } from "@dagrejs/dagre";

import type { FlowNode, FromPage, ShapeFlow, ToPage } from "../src/shape-flow";
import "./page.css";

// A picture that is still too wide at this scale scrolls.
const SMALLEST_SCALE = 0.7;

const host = acquireVsCodeApi();

function tell(message: FromPage): void {
  host.postMessage(message);
}

function element(tag: string, className: string, text = ""): HTMLElement {
  return Object.assign(document.createElement(tag), { className, textContent: text });
}

function shape(tag: string, attributes: Record<string, string>, ...children: SVGElement[]): SVGElement {
  const created = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) created.setAttribute(name, value);
  created.append(...children);
  return created;
}

function opButton(node: FlowNode): HTMLElement {
  const button = element("button", "op");
  button.append(element("span", "name", node.label));
  if (node.fault !== null) button.append(element("span", "fault", node.fault));
  button.classList.toggle("faulty", node.fault !== null);
  button.ariaCurrent = String(node.isCursor);
  button.title = `Go to line ${String(node.range.start.line + 1)}`;
  button.addEventListener("click", () => {
    tell({ kind: "jump", to: node.range.start });
  });
  return button;
}

function sizeOf(box: HTMLElement): { width: number; height: number } {
  return { width: box.offsetWidth, height: box.offsetHeight };
}

function centre(box: HTMLElement, { x = 0, y = 0 }: { x?: number; y?: number }): void {
  box.style.left = `${String(x)}px`;
  box.style.top = `${String(y)}px`;
}

function arrow({ points = [] }: EdgeLabel): SVGElement {
  return shape("polyline", { points: points.map(({ x, y }) => [x, y].join()).join(" "), "marker-end": "url(#head)" });
}

function arrowHead(): SVGElement {
  const marker = { id: "head", markerWidth: "7", markerHeight: "6", refX: "7", refY: "3", orient: "auto" };
  return shape("marker", marker, shape("path", { d: "M0,0 L7,3 L0,6 Z" }));
}

function draw(flow: ShapeFlow): void {
  const ops = flow.nodes.map((node) => ({ id: node.id, box: opButton(node) }));
  const edges = flow.edges.map(({ from, to, label }, index) => ({
    id: { v: from, w: to, name: String(index) },
    box: element("span", "type", label),
  }));
  const picture = element("main", "picture");
  picture.append(...[...ops, ...edges].map(({ box }) => box));
  document.body.replaceChildren(picture);

  const graph = new Graph<GraphLabel, NodeLabel, EdgeLabel>({ multigraph: true });
  graph.setGraph({ ranksep: 36, nodesep: 16, edgesep: 12, marginx: 12, marginy: 16 });
  for (const { id, box } of ops) graph.setNode(id, sizeOf(box));
  for (const { id, box } of edges) graph.setEdge(id, { ...sizeOf(box), labelpos: "c" });
  layout(graph);

  for (const { id, box } of ops) centre(box, graph.node(id));
  for (const { id, box } of edges) centre(box, graph.edge(id));
  const { width = 0, height = 0 } = graph.graph();
  const arrows = edges.map(({ id }) => arrow(graph.edge(id)));
  picture.prepend(shape("svg", { width: String(width), height: String(height) }, arrowHead(), ...arrows));
  fitToPanel();
}

function fitToPanel(): void {
  const picture = document.querySelector("main");
  if (picture === null) return;
  const scale = document.body.clientWidth / picture.offsetWidth;
  picture.style.zoom = String(Math.min(1, Math.max(SMALLEST_SCALE, scale)));
  picture.querySelector("[aria-current=true]")?.scrollIntoView({ block: "center", inline: "center" });
}

let shown = "";

window.addEventListener("resize", fitToPanel);
window.addEventListener("message", ({ data }: MessageEvent<ToPage>) => {
  // Drawing the same picture again would lose the reader's scrolling.
  const content = JSON.stringify(data);
  if (content === shown) return;
  shown = content;
  if (data.kind === "flow") draw(data.flow);
  else document.body.replaceChildren(element("p", "notice", data.text));
});
tell({ kind: "ready" });
