// A tree of sizes as rows of boxes. A click or Enter goes into a box, and the arrow keys move among them.
import { hierarchy, HierarchyRectangularNode, partition } from "d3-hierarchy";
import { KeyboardEvent, ReactNode, useLayoutEffect, useMemo, useRef } from "react";
import { useParameter } from "../address";
import { percent, size, sum } from "../format";
import { useFilter } from "./parts";
import { hideTip, showTip, TipRow } from "./tooltip";

export interface Box {
  name: string;
  label: string;
  /** With its children. */
  bytes: number;
  colour: string;
  rows?: TipRow[];
  /** What it stands for, shown while the reader is inside it. */
  links?: ReactNode;
  children: Box[];
}

type Placed = HierarchyRectangularNode<Box>;

const rowHeight = 24;
const narrowest = 0.002;
/** Rows end where no box is as wide as this. */
const narrowestRow = 0.015;

/** The program's own code gets one of `hues` by its name, and the JDK's a quiet tone. */
export function colourFor(name: string, isPlatform: boolean, hues: number[]): string {
  let hash = 7;
  for (const letter of name.replace(/ \(.*/, "")) hash = (hash * 31 + letter.charCodeAt(0)) % 9973;
  if (isPlatform) return `hsl(218 26% calc(var(--box-light) + ${hash % 7}%))`;
  return `hsl(${hues[hash % hues.length]} var(--box-colour) var(--box-light))`;
}

/** A box goes by the names from the top down to it, so that the same one is found in another state. */
const pathOf = (node: Placed): string => node.ancestors().reverse().map((each) => (each.parent ? each.data.name : "all")).join("|");

function deepestOn(path: string, top: Placed): Placed {
  const next = top.children?.find((child) => child.data.bytes > 0 && `${path}|`.startsWith(`${pathOf(child)}|`));
  return next ? deepestOn(path, next) : top;
}

interface IcicleProps {
  label: string;
  tree: Box;
  /** From a parent to its children: a flame graph grows up. */
  grows: "up" | "down";
  mostRows: number;
  /** The name of the child to begin in. */
  start?: string;
}

export function Icicle({ label, tree, grows, mostRows, start }: IcicleProps) {
  const top = useMemo(() => {
    const own = (box: Box) => Math.max(0, box.bytes - sum(box.children.map((child) => child.bytes)));
    return partition<Box>()(hierarchy(tree).sum(own).sort((a, b) => b.data.bytes - a.data.bytes));
  }, [tree]);
  const [path, setPath] = useParameter("box", start ? `all|${start}` : "all");
  const filter = useFilter();
  const element = useRef<HTMLDivElement>(null);
  const inside = deepestOn(path, top);
  const widerThan = (share: number) => (node: Placed) => node === inside || node.x1 - node.x0 > share * (inside.x1 - inside.x0);
  const drawable = inside.descendants().filter(widerThan(narrowest));
  const deepest = Math.min(inside.depth + mostRows, drawable.filter(widerThan(narrowestRow)).pop()!.depth + 1);
  const nodes = [...inside.ancestors().slice(1).reverse(), ...drawable.filter((node) => node.depth <= deepest)];
  const focus = (node: Placed | null | undefined) => node && (element.current!.children[nodes.indexOf(node)] as HTMLElement | undefined)?.focus();

  const keepsFocus = useRef(false);
  // Another state may lack the box that has the focus.
  const hadFocus = element.current?.contains(document.activeElement);
  useLayoutEffect(() => {
    if (keepsFocus.current || hadFocus) focus(inside);
    keepsFocus.current = false;
    return hideTip;
  }, [inside]);

  function enter(node: Placed) {
    keepsFocus.current = node !== inside;
    setPath(pathOf(node));
  }

  function onKey(event: KeyboardEvent, node: Placed) {
    const row = nodes.filter((each) => each.depth === node.depth);
    const [inward, outward] = grows === "up" ? ["ArrowUp", "ArrowDown"] : ["ArrowDown", "ArrowUp"];
    const moves: Record<string, Placed | null | undefined> = {
      ArrowLeft: row[row.indexOf(node) - 1], ArrowRight: row[row.indexOf(node) + 1],
      [inward]: node.children?.find((each) => nodes.includes(each)), [outward]: node.parent,
    };
    if (event.key === "Backspace") return enter(inside.parent ?? inside);
    if (!(event.key in moves) || event.altKey) return;
    event.preventDefault();
    focus(moves[event.key]);
  }

  function button(node: Placed, place: number) {
    const box = node.data;
    const share = (position: number) => (100 * (position - inside.x0)) / (inside.x1 - inside.x0 || 1);
    const [left, width] = node.depth <= inside.depth ? [0, 100] : [share(node.x0), share(node.x1) - share(node.x0)];
    const tip = (x: number, y: number) => showTip(x, y, box.name, [["Size", size(box.bytes)],
      ...(node.depth > inside.depth ? [[`Of ${inside.data.label}`, percent(width / 100)] as TipRow] : []), ...(box.rows ?? [])]);
    const look = filter ? (box.name.toLowerCase().includes(filter) ? "found" : "faded") : node.depth < inside.depth ? "above" : undefined;
    return (
      <button key={place} className={look} tabIndex={node === inside ? 0 : -1} aria-label={`${box.name}, ${size(box.bytes)}`}
        style={{ left: `${left}%`, width: `${width}%`, [grows === "up" ? "bottom" : "top"]: node.depth * rowHeight, background: box.colour }}
        onClick={() => enter(node)} onKeyDown={(event) => onKey(event, node)} onPointerMove={(event) => tip(event.clientX, event.clientY)}
        onFocus={({ target }) => target.matches(":focus-visible") && tip(target.getBoundingClientRect().left, target.getBoundingClientRect().bottom - 8)}
        onPointerLeave={hideTip} onBlur={hideTip}>
        {width > 2.5 && <span>{box.label}{width > 12 && <small>{size(box.bytes)}</small>}</span>}
      </button>
    );
  }

  return (
    <>
      <div className="icicle" role="group" aria-label={label} ref={element} style={{ height: (nodes.at(-1)!.depth + 1) * rowHeight }}>{nodes.map(button)}</div>
      <p className="inside fit">{inside.data.links ? <>Inside {inside.data.links}</> : <small>Click a box to go into it, and to get links to what it stands for.</small>}</p>
    </>
  );
}
