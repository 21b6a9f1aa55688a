export function element(tag: string, className: string, text = ""): HTMLElement {
  return Object.assign(document.createElement(tag), { className, textContent: text });
}

export function button(className: string, title: string, onClick: () => void): HTMLElement {
  return Object.assign(element("button", className), { title, onclick: onClick });
}

export function shape(tag: string, attributes: Record<string, string>, ...children: SVGElement[]): SVGElement {
  const created = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) created.setAttribute(name, value);
  created.append(...children);
  return created;
}
