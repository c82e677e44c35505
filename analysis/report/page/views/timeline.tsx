// The heap and the pauses over the whole run.
import { addressOf, go, useChoice, useParameter } from "../address";
import { isServed } from "../answers/offline";
import { causeOf, Collection, endOf, examinedCollections, reachableIn, spaceNames, TraceOverview } from "../answers/overview";
import { count, parseState, size, spaceColour, sum, time } from "../format";
import { sizeAxis, Span, timeAxis } from "../widgets/axes";
import { Chart, Point, Series, Stop } from "../widgets/chart";
import { Card, Legend, Note, Tabs, Toolbar } from "../widgets/parts";
import { useAt } from "../widgets/states";
import { TipRow } from "../widgets/tooltip";

const oldestFirst = ["archive", "old", "humongous", "unknown", "survivor", "eden"].map((name) => spaceNames.indexOf(name));
const pauseColours = { young: "var(--series-2)", mixed: "var(--series-1)", concurrent: "var(--series-1)", full: "var(--leak)", other: "var(--muted)" };

/** A point before each collection and one after it. */
function sawtooth(collections: Collection[], band: (collection: Collection, side: 0 | 1) => [high: number, low: number]): Point[] {
  return collections.flatMap((each) => ([[each.start_ns, ...band(each, 0)], [endOf(each), ...band(each, 1)]] as Point[]).slice(each.has_before ? 0 : 1));
}

function bySpace(collections: Collection[], spaces: number[]): Series[] {
  return spaces.map((space, place) => ({
    name: spaceNames[space], colour: spaceColour(space), mark: "area",
    points: sawtooth(collections, (collection, side) => {
      const low = sum(spaces.slice(0, place).map((below) => collection.spaces[side][below]));
      return [low + collection.spaces[side][space], low];
    }),
  }));
}

function byReach(trace: TraceOverview): Series[] {
  const { collections, audit, examined } = trace;
  const live = audit ? collections.flatMap((each): Point[] => (each.live === null ? [] : [[endOf(each), each.live]]))
    : examinedCollections(trace).map((each, place): Point => [endOf(each), reachableIn(examined[place].after).bytes]);
  return [
    { name: "garbage", colour: "var(--garbage)", mark: "area", points: sawtooth(collections, (each, side) => [(side ? each.after : each.before).bytes, 0]) },
    { name: audit ? "reachable, strongly or softly" : "reachable", colour: "var(--series-0)", mark: "area", points: live }];
}

function pauseBars(collections: Collection[]): Series[] {
  const pauses = collections.flatMap((each) => [...each.skipped, [each.kind, each.start_ns, each.pause_ns] as const]);
  return Object.entries(pauseColours).map(([name, colour]): Series => ({
    name, colour, mark: "bars", points: pauses.filter(([kind]) => kind === name).map(([, start, length]) => [start, length]),
  })).filter((series) => series.points.length > 0);
}

function stopAt(collection: Collection, { examined }: TraceOverview, spaces: number[]): Stop {
  const change = (before: number, after: number) => (collection.has_before ? `${size(before)} → ${size(after)}` : size(after));
  const distance = (index: number) => Math.abs(index - collection.index);
  const opens = () => (isServed ? collection.index : examined.map((each) => each.index).sort((a, b) => distance(a) - distance(b))[0]);
  return {
    x: collection.start_ns,
    title: `Collection ${collection.index}: ${collection.kind}, ${causeOf(collection)}`,
    rows: () => [["Pause", time(collection.pause_ns)], ["In use", change(collection.before.bytes, collection.after.bytes)],
      ...(collection.live === null ? [] : [["Reachable afterwards", size(collection.live)] as TipRow]),
      ...spaces.map((space): TipRow => [spaceNames[space], change(collection.spaces[0][space], collection.spaces[1][space]), spaceColour(space)]).reverse(),
      ["Click to open", `collection ${opens()}`]],
    pick: () => go(addressOf("heap", { at: `after:${opens()}` })),
  };
}

function useZoom() {
  const [text, setText] = useParameter("zoom", "", "replace");
  const [low, high] = text.split("-").map(Number);
  return { span: low < high ? [low, high] as Span : null, set: (span: Span | null) => setText(span?.map(Math.round).join("-") ?? "") };
}

export function Timeline({ trace }: { trace: TraceOverview }) {
  const { collections, info } = trace;
  const [view, setView] = useChoice("timeline", ["spaces", "reach"]);
  const zoom = useZoom();
  const picked = parseState(useAt())?.collection;
  const spaces = oldestFirst.filter((space) => collections.some((each) => each.spaces.some((side) => side[space] > 0)));
  const series = view === "spaces" ? bySpace(collections, spaces) : byReach(trace);
  const bars = pauseBars(collections);
  const rules = (marked: Collection[], style: string) => marked.map((each): [number, string] => [each.start_ns, style]);
  const shared = {
    x: timeAxis, zoom, stops: collections.map((each) => stopAt(each, trace, spaces)),
    xSpan: [0, Math.max(info.duration_ns, endOf(collections.at(-1)!))] as Span,
  };
  const all = collections.at(-1)!.index - collections[0].index + 1;
  return (
    <Card title="Timeline" tools={<Tabs label="Timeline" titles={{ spaces: "By space", reach: "Reachable and garbage" }} chosen={view} choose={setView} />}>
      <Toolbar><Legend of={series} />{zoom.span && <button className="link" onClick={() => zoom.set(null)}>Show the whole run</button>}</Toolbar>
      <Chart label="The heap over time" height={250} y={sizeAxis} series={series} {...shared} rules={[
        ...rules(isServed ? [] : examinedCollections(trace), "tick"), ...rules(collections.filter((each) => each.index === picked), "picked"),
        ...rules(collections.filter((each) => info.gaps.some((gap) => gap.collection === each.index)), "gap")]} />
      <Toolbar><h3>Pauses</h3><Legend of={bars} /></Toolbar>
      <Chart label="Pauses over time" height={110} y={timeAxis} series={bars} {...shared} />
      <Note>
        The heap is known at each collection, and drawn straight in between. Click a collection to open it. Drag to zoom, or press + and −;
        a double click or 0 shows the whole run. {!isServed && "The marks along the top are the collections that this report holds. "}
        {info.gaps.length > 0 && "A dashed line is a gap in the trace. "}
        {collections.length < all && `${count(collections.length)} of the ${count(all)} collections are drawn: the longest pause of each stretch.`}
      </Note>
    </Card>
  );
}
