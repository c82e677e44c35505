// A tree of sizes as rows of boxes. A click or Enter goes into a box, and the arrow keys move among them.
import { hierarchy, HierarchyRectangularNode, partition } from "d3-hierarchy";
import { matches, search } from "./controls";
import { isPlatform, sum } from "./data";
import { fill, h } from "./dom";
import { percent, size } from "./format";
import { hideTip, showTip, TipRow } from "./tooltip";

export interface Box {
  name: string;
  label: string;
  /** With its children. */
  bytes: number;
  colour: string;
  rows?: TipRow[];
  children: Box[];
}

type Placed = HierarchyRectangularNode<Box>;

const rowHeight = 24;
const narrowest = 0.002;
/** Rows end where no box is as wide as this. */
const narrowestRow = 0.015;

/** The program's own code gets one of `hues` by its name, and the JDK's a quiet tone. */
export function colourFor(name: string, hues: number[]): string {
  let hash = 7;
  for (const letter of name.replace(/ \(.*/, "")) hash = (hash * 31 + letter.charCodeAt(0)) % 9973;
  if (isPlatform(name)) return `hsl(218 26% calc(var(--box-light) + ${hash % 7}%))`;
  return `hsl(${hues[hash % hues.length]} var(--box-colour) var(--box-light))`;
}

export class Icicle {
  readonly element: HTMLElement;
  private focus: Placed | undefined;
  private buttons = new Map<Placed, HTMLElement>();

  /** `grows` is the direction from a parent to its children: a flame graph grows up. */
  constructor(label: string, private readonly grows: "up" | "down", private readonly mostRows: number) {
    this.element = h("div", { class: "icicle", role: "group", "aria-label": label });
    search.listen(() => this.render());
  }

  /** With `keepPlace`, it stays inside the box of the same names as far as the new tree has one. */
  show(tree: Box, start: string[], keepPlace = false): void {
    const names = keepPlace && this.focus ? this.focus.ancestors().reverse().slice(1).map((each) => each.data.name) : start;
    const own = (box: Box) => Math.max(0, box.bytes - sum(box.children.map((child) => child.bytes)));
    let focus = partition<Box>()(hierarchy(tree).sum(own).sort((a, b) => b.data.bytes - a.data.bytes));
    for (const name of names) {
      const child = focus.children?.find((each) => each.data.name === name && each.data.bytes > 0);
      if (!child) break;
      focus = child;
    }
    this.focus = focus;
    this.render();
  }

  private enter(node: Placed): void {
    this.focus = node;
    this.render();
    this.buttons.get(node)?.focus({ preventScroll: true });
  }

  private key(event: KeyboardEvent, node: Placed): void {
    const row = [...this.buttons.keys()].filter((each) => each.depth === node.depth);
    const [inward, outward] = this.grows === "up" ? ["ArrowUp", "ArrowDown"] : ["ArrowDown", "ArrowUp"];
    const moves: Record<string, Placed | null | undefined> = {
      ArrowLeft: row[row.indexOf(node) - 1], ArrowRight: row[row.indexOf(node) + 1],
      [inward]: node.children?.find((each) => this.buttons.has(each)), [outward]: node.parent,
    };
    if (event.key === "Backspace") return this.enter(this.focus?.parent ?? this.focus ?? node);
    if (!(event.key in moves)) return;
    event.preventDefault();
    this.buttons.get(moves[event.key] ?? node)?.focus();
  }

  private button(node: Placed, focus: Placed): HTMLElement {
    const box = node.data;
    const above = node.depth < focus.depth;
    const share = (position: number) => (100 * (position - focus.x0)) / (focus.x1 - focus.x0 || 1);
    const [left, width] = node.depth <= focus.depth ? [0, 100] : [share(node.x0), share(node.x1) - share(node.x0)];
    const tip = (x: number, y: number) => showTip(x, y, box.name, [["Size", size(box.bytes)],
      ...(node.depth > focus.depth ? [[`Of ${focus.data.label}`, percent(width / 100)] as TipRow] : []), ...(box.rows ?? [])]);
    const button: HTMLElement = h("button", {
      class: search.value ? (matches(box.name) ? "found" : "faded") : above ? "above" : undefined,
      tabindex: node === focus ? 0 : -1,
      "aria-label": `${box.name}, ${size(box.bytes)}`,
      style: `left:${left}%;width:${width}%;${this.grows === "up" ? "bottom" : "top"}:${node.depth * rowHeight}px;background:${box.colour}`,
      click: () => this.enter(node),
      keydown: (event: KeyboardEvent) => this.key(event, node),
      pointermove: (event: PointerEvent) => tip(event.clientX, event.clientY),
      focus: () => button.matches(":focus-visible") && tip(button.getBoundingClientRect().left, button.getBoundingClientRect().bottom - 8),
      pointerleave: hideTip,
      blur: hideTip,
    }, width > 2.5 && h("span", {}, box.label, width > 12 && h("small", {}, size(box.bytes))));
    return button;
  }

  private render(): void {
    const focus = this.focus;
    if (!focus) return;
    const widerThan = (share: number) => (node: Placed) => node === focus || node.x1 - node.x0 > share * (focus.x1 - focus.x0);
    const drawable = focus.descendants().filter(widerThan(narrowest));
    const deepest = Math.min(focus.depth + this.mostRows, drawable.filter(widerThan(narrowestRow)).pop()!.depth + 1);
    const visible = drawable.filter((node) => node.depth <= deepest);
    const nodes = [...focus.ancestors().slice(1).reverse(), ...visible];
    this.buttons = new Map(nodes.map((node) => [node, this.button(node, focus)]));
    this.element.style.height = `${(nodes[nodes.length - 1].depth + 1) * rowHeight}px`;
    fill(this.element, [...this.buttons.values()]);
    hideTip();
  }
}
