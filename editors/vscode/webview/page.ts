// The shape flow's page: a bar with the file's name and the controls, above the picture.
import type { FlowNode, FromPage, ToPage } from "../src/shape-flow";
import { draw, type Drawing } from "./drawing";
import { button, element } from "./elements";
import { Viewport } from "./viewport";
import "./page.css";

const host = acquireVsCodeApi();
const [fileName, notice] = [element("span", "file"), element("p", "notice")];
const [bar, frame, picture] = [element("header", ""), element("main", ""), element("div", "picture")];
const viewport = new Viewport(frame, picture);
let content: ToPage = { kind: "notice", text: "" };
let drawing: Drawing | undefined;

function tell(message: FromPage): void {
  host.postMessage(message);
}

function jump(node: FlowNode): void {
  tell({ kind: "jump", to: node.range.start });
}

function showCursor(): void {
  viewport.show(drawing?.ops.map(({ box }) => box) ?? []);
}

function redraw(): void {
  picture.replaceChildren();
  notice.textContent = content.kind === "notice" ? content.text : "";
  fileName.textContent = content.kind === "flow" ? content.file : "";
  drawing = content.kind === "flow" ? draw(content.flow, picture, jump) : undefined;
  showCursor();
}

function control(text: string, title: string, onClick: () => void): HTMLElement {
  return Object.assign(button("control", title, onClick), { textContent: text, ariaLabel: title });
}

bar.append(
  fileName,
  control("−", "Zoom out", viewport.zoomOut.bind(viewport)),
  control("+", "Zoom in", viewport.zoomIn.bind(viewport)),
  control("Fit", "Fit all of it", () => {
    if (drawing) viewport.fit(drawing.whole);
  }),
  control("1:1", "Back to the cursor, at full size", () => {
    viewport.resetZoom();
    showCursor();
  }),
);
frame.append(notice, picture);
document.body.append(bar, frame);

frame.addEventListener("focusin", ({ target }) => {
  const reached = drawing?.ops.find(({ view }) => view === target && view.matches(":focus-visible"));
  if (reached) viewport.show([reached.box]);
});
new ResizeObserver(showCursor).observe(frame);
// VS Code keeps the theme and the editor's font in this style.
new MutationObserver(redraw).observe(document.documentElement, { attributeFilter: ["style"] });
window.addEventListener("message", ({ data }: MessageEvent<ToPage>) => {
  // Drawing the same picture again would lose the reader's place in it.
  if (JSON.stringify(data) === JSON.stringify(content)) return;
  content = data;
  redraw();
});
tell({ kind: "ready" });
