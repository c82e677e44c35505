// The heap on both sides of a collection as two grids of the same addresses.
import { Cell, collectionOf, data, Examined, HeapState, spaceNames } from "./data";
import { code, h, legend, note, svg } from "./dom";
import { size, spaceColour } from "./format";
import { hideTip, showTip } from "./tooltip";

const columns = 64;
const pitch = 10;
const side = 9;

function cellsByNumber(state: HeapState): Map<number, Cell> {
  let number = 0;
  return new Map(state.map.map((cell) => [(number += cell[0]), cell]));
}

/** A cell fills from below: first what is reachable, then what is not. One path draws all of one look. */
function paint(numbers: number[], cells: Map<number, Cell>): SVGElement[] {
  const paths = new Map<string, string>();
  numbers.forEach((number, place) => {
    const band = (look: string, low: number, high: number) => {
      const [x, y] = [(place % columns) * pitch, Math.floor(place / columns) * pitch + side];
      if (high > low) paths.set(look, `${paths.get(look) ?? ""}M${x},${y - (side * low) / 100}h${side}v${(side * (low - high)) / 100}h-${side}z`);
    };
    const cell = cells.get(number);
    if (!cell) return band("fill:var(--line);opacity:.45", 0, 100);
    const [, space, reachable, other] = cell;
    const used = Math.min(100, reachable + other);
    band(`fill:${spaceColour(space)}`, 0, reachable);
    band(`fill:${spaceColour(space)};opacity:.42`, reachable, used);
    band(`fill:${spaceColour(space)};opacity:.1`, used, 100);
  });
  return [...paths].map(([style, d]) => svg("path", { d, style }));
}

function grid(title: string, state: HeapState, numbers: number[], cellBytes: number) {
  const cells = cellsByNumber(state);
  const tip = (event: PointerEvent) => {
    const box = picture.getBoundingClientRect();
    const step = (offset: number) => Math.floor((offset * columns) / box.width);
    const number = numbers[step(event.clientY - box.top) * columns + step(event.clientX - box.left)];
    if (number === undefined) return hideTip();
    const cell = cells.get(number);
    showTip(event.clientX, event.clientY, `0x${(number * cellBytes).toString(16)}: ${cell ? spaceNames[cell[1]] : "in no space"}`,
      cell ? [["Reachable", `${cell[2]}%`], ["Not reachable", `${cell[3]}%`], ["Most of it", data.names[cell[4]] || "nothing"]] : []);
  };
  const picture: SVGElement = svg("svg", {
    class: "map", role: "img", "aria-label": `Map of the heap ${title.toLowerCase()}`, pointermove: tip, pointerleave: hideTip,
    viewBox: `0 0 ${columns * pitch} ${Math.ceil(numbers.length / columns) * pitch}`,
  }, paint(numbers, cells));
  const parts = `${size(state.tree[0][4])} reachable, ${size(state.weakly_held.total.bytes)} held softly or weakly, ${size(state.garbage.total.bytes)} garbage`;
  return h("div", {}, h("h4", {}, title, h("small", {}, parts)), picture);
}

export function heapMaps(examined: Examined) {
  const { before, after, cell_bytes } = examined;
  const states = before ? [before, after] : [after];
  const numbers = [...new Set(states.flatMap((state) => [...cellsByNumber(state).keys()]))].sort((a, b) => a - b);
  const [usedBefore, usedAfter] = collectionOf(examined).spaces;
  const spaces = [...new Set(states.flatMap((state) => state.map).map((cell) => cell[1]))].sort();
  return [
    h("div", { class: "beside" }, before ? grid("Before", before, numbers, cell_bytes) : h("div", {}, h("h4", {}, "Before"),
      note("Left out, since the heap is large. ", code(`--gc ${examined.index}`), " adds it.")), grid("After", after, numbers, cell_bytes)),
    legend(spaces.map((space) => ({ name: `${spaceNames[space]} ${size(usedBefore[space])} → ${size(usedAfter[space])}`, colour: spaceColour(space) }))),
    h("p", { class: "note" }, `Each square is ${size(cell_bytes)}, in order of address. Solid is reachable, pale is not, and faint is free. `,
      "Addresses that are in no space on either side are left out.")];
}
