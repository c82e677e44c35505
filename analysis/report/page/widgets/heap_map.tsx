// The heap on both sides of a collection as two grids of the same addresses.
import { PointerEvent, ReactNode } from "react";
import { Cell, Collection, Named, Picture, reachableIn, spaceNames } from "../answers/overview";
import { size, spaceColour } from "../format";
import { Beside, Legend, Note } from "./parts";
import { hideTip, showTip } from "./tooltip";

export type NamedPicture = Named & { picture: Picture };

const columns = 64;
const pitch = 10;
const side = 9;

function cellsByNumber(picture: Picture): Map<number, Cell> {
  let number = 0;
  return new Map(picture.map.map((cell) => [(number += cell[0]), cell]));
}

/** A cell fills from below: first what is reachable, then what is not. One path draws all of one look. */
function paint(numbers: number[], cells: Map<number, Cell>) {
  const paths = new Map<string, { fill: string; opacity: number; d: string }>();
  numbers.forEach((number, place) => {
    const band = (fill: string, opacity: number, low: number, high: number) => {
      if (high <= low) return;
      const [x, y] = [(place % columns) * pitch, Math.floor(place / columns) * pitch + side];
      const square = `M${x},${y - (side * low) / 100}h${side}v${(side * (low - high)) / 100}h-${side}z`;
      paths.set(fill + opacity, { fill, opacity, d: (paths.get(fill + opacity)?.d ?? "") + square });
    };
    const cell = cells.get(number);
    if (!cell) return band("var(--line)", 0.45, 0, 100);
    const [, space, reachable, other] = cell;
    const used = Math.min(100, reachable + other);
    band(spaceColour(space), 1, 0, reachable);
    band(spaceColour(space), 0.42, reachable, used);
    band(spaceColour(space), 0.1, used, 100);
  });
  return [...paths].map(([key, { d, ...style }]) => <path key={key} d={d} style={style} />);
}

function Grid({ title, of: { picture, names }, numbers }: { title: string; of: NamedPicture; numbers: number[] }) {
  const cells = cellsByNumber(picture);
  function tip(event: PointerEvent) {
    const box = event.currentTarget.getBoundingClientRect();
    const step = (offset: number) => Math.floor((offset * columns) / box.width);
    const number = numbers[step(event.clientY - box.top) * columns + step(event.clientX - box.left)];
    if (number === undefined) return hideTip();
    const cell = cells.get(number);
    showTip(event.clientX, event.clientY, `0x${(number * picture.cell_bytes).toString(16)}: ${cell ? spaceNames[cell[1]] : "in no space"}`,
      cell ? [["Reachable", `${cell[2]}%`], ["Not reachable", `${cell[3]}%`], ["Most of it", names[cell[4]] || "nothing"]] : []);
  }
  return (
    <div>
      <h3>{title}<small>{size(reachableIn(picture).bytes)} reachable, {size(picture.weakly_held.total.bytes)} held softly or weakly, {size(picture.garbage.total.bytes)} garbage</small></h3>
      <svg className="map" role="img" aria-label={`Map of the heap ${title.toLowerCase()}`} onPointerMove={tip} onPointerLeave={hideTip}
        viewBox={`0 0 ${columns * pitch} ${Math.ceil(numbers.length / columns) * pitch}`}>{paint(numbers, cells)}</svg>
    </div>
  );
}

interface HeapMapsProps {
  before?: NamedPicture;
  after?: NamedPicture;
  /** Stands in for the side that is not given. */
  missing?: ReactNode;
  collection?: Collection;
}

export function HeapMaps({ before, after, missing, collection }: HeapMapsProps) {
  const pictures = [before, after].flatMap((each) => (each ? [each.picture] : []));
  const numbers = [...new Set(pictures.flatMap((picture) => [...cellsByNumber(picture).keys()]))].sort((a, b) => a - b);
  const spaces = [...new Set(pictures.flatMap((picture) => picture.map).map((cell) => cell[1]))].sort();
  const used = (space: number) => collection?.spaces.slice(collection.has_before ? 0 : 1).map((bytes) => size(bytes[space])).join(" → ") ?? "";
  const grid = (title: string, of?: NamedPicture) => (of ? <Grid title={title} of={of} numbers={numbers} /> : <div><h3>{title}</h3>{missing}</div>);
  return (
    <>
      <Beside>{grid("Before", before)}{grid("After", after)}</Beside>
      <Legend of={spaces.map((space) => ({ name: `${spaceNames[space]} ${used(space)}`, colour: spaceColour(space) }))} />
      <Note>
        Each square is {size(pictures[0].cell_bytes)}, in order of address. Solid is reachable, pale is not, and faint is free.
        Addresses that are in no space on either side are left out.
      </Note>
    </>
  );
}
