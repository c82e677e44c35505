// The heap and the pauses over the whole run.
import { sizeAxis, Span, timeAxis } from "./axes";
import { Chart, Plot, Point, Series, Stop } from "./chart";
import { Choice, follow, picked, tabs } from "./controls";
import { causeOf, Collection, collectionOf, data, endOf, pauseCount, spaceNames, sum } from "./data";
import { card, fill, h, legend, note, section, toolbar } from "./dom";
import { count, size, spaceColour, time } from "./format";
import { TipRow } from "./tooltip";

const { collections, examined, info } = data;
const oldestFirst = ["archive", "old", "humongous", "unknown", "survivor", "eden"].map((name) => spaceNames.indexOf(name));
const spaces = oldestFirst.filter((space) => collections.some((each) => each.spaces.some((side) => side[space] > 0)));
const pauseColours: Record<string, string> = { young: "var(--series-2)", mixed: "var(--series-1)", full: "var(--leak)", other: "var(--muted)" };

/** Two points for each collection: before it and after it. */
function sawtooth(band: (collection: Collection, side: 0 | 1) => [high: number, low: number]): Point[] {
  return collections.flatMap((each): Point[] => [[each.start_ns, ...band(each, 0)], [endOf(each), ...band(each, 1)]]);
}

function bySpace(): Series[] {
  return spaces.map((space, place) => ({
    name: spaceNames[space], colour: spaceColour(space), mark: "area",
    points: sawtooth((collection, side) => {
      const low = sum(spaces.slice(0, place).map((below) => collection.spaces[side][below]));
      return [low + collection.spaces[side][space], low];
    }),
  }));
}

function byReach(): Series[] {
  const live: Point[] = data.audit ? collections.flatMap((each): Point[] => (each.live === null ? [] : [[endOf(each), each.live]]))
    : examined.map((each) => [endOf(collectionOf(each)), each.after.tree[0][4]]);
  return [
    { name: "garbage", colour: "var(--garbage)", mark: "area", points: sawtooth((each, side) => [(side ? each.after : each.before).bytes, 0]) },
    { name: data.audit ? "reachable, strongly or softly" : "reachable", colour: "var(--series-0)", mark: "area", points: live }];
}

function stopAt(collection: Collection): Stop {
  const change = (before: number, after: number) => `${size(before)} → ${size(after)}`;
  const distances = examined.map((each) => Math.abs(each.index - collection.index));
  const nearest = distances.indexOf(Math.min(...distances));
  return {
    x: collection.start_ns,
    title: `Collection ${collection.index}: ${collection.kind}, ${causeOf(collection)}`,
    rows: () => [["Pause", time(collection.pause_ns)], ["Objects", change(collection.before.bytes, collection.after.bytes)],
      ...(collection.live === null ? [] : [["Reachable afterwards", size(collection.live)] as TipRow]),
      ...spaces.map((space): TipRow => [spaceNames[space], change(collection.spaces[0][space], collection.spaces[1][space]), spaceColour(space)]).reverse(),
      ["Click to open", `collection ${examined[nearest].index}`]],
    pick: () => {
      picked.set(nearest);
      document.getElementById("collection")?.scrollIntoView();
    },
  };
}

export function timeline() {
  const view = new Choice<"By space" | "Reachable and garbage">("By space");
  const zoom = new Choice<Span | null>(null);
  const heap = new Chart({ label: "The heap over time", height: 250, x: timeAxis, y: sizeAxis, zoom });
  const pauses = new Chart({ label: "Pauses over time", height: 110, x: timeAxis, y: timeAxis, zoom });
  const key = h("div");
  const whole = h("button", { class: "link", click: () => zoom.set(null) }, "Show the whole run");
  const stops = collections.map(stopAt);
  const xSpan: Span = [0, Math.max(info.duration_ns, endOf(collections[collections.length - 1]))];
  const bars = Object.entries(pauseColours).map(([name, colour]): Series => ({
    name, colour, mark: "bars", points: collections.filter((each) => each.kind === name).map((each) => [each.start_ns, each.pause_ns]),
  })).filter((series) => series.points.length > 0);
  const afterGaps = new Set(info.gaps.map((gap) => gap.collection));

  pauses.show({ series: bars, stops, xSpan });
  follow([zoom], () => (whole.hidden = zoom.value === null));
  follow([view, picked], () => {
    const series = view.value === "By space" ? bySpace() : byReach();
    const rules: Plot["rules"] = examined.map((each, place) => [collectionOf(each).start_ns, place === picked.value ? "picked" : "tick"]);
    for (const each of collections) if (afterGaps.has(each.index)) rules.push([each.start_ns, "gap"]);
    heap.show({ series, stops, xSpan, rules });
    fill(key, legend(series));
  });
  return section("timeline", "Timeline", card(
    toolbar(tabs("View", view, ["By space", "Reachable and garbage"]), whole, key), heap.element,
    toolbar(h("h4", {}, "Pauses"), legend(bars)), pauses.element,
    note("The heap is known at each collection, and drawn straight in between. Drag to zoom, and click a collection to open it; ",
      "the marks along the top are those that this report holds. ", info.gaps.length > 0 && "A dashed line is a gap in the trace. ",
      collections.length < pauseCount &&
      `${count(collections.length)} of the ${count(pauseCount)} collections are drawn: the longest pause of each stretch.`)));
}
