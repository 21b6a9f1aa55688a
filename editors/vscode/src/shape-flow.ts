// What the server, the extension and the page tell each other about the ops around the cursor.

interface Position {
  line: number;
  character: number;
}

export interface FlowNode {
  id: string;
  label: string;
  range: { start: Position; end: Position };
  fault: string | null;
  severity: "error" | "warning" | null;
  isCursor: boolean;
  folded: string[];
  within: string | null;
}

export interface FlowEdge {
  from: string;
  to: string;
  label: string;
}

/** The answer to `mlir-analyzer/shapeFlow`. */
export interface ShapeFlow {
  nodes: FlowNode[];
  edges: FlowEdge[];
}

export type ToPage = { kind: "flow"; file: string; flow: ShapeFlow } | { kind: "notice"; text: string };

export type FromPage = { kind: "ready" } | { kind: "jump"; to: Position };
