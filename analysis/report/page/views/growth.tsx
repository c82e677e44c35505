// What is reachable over time, by class or by holder. The chart draws the table's first rows.
import { useChoice } from "../address";
import { answerOf, useAsking } from "../answers/asking";
import { Course, examinedCollections, TraceOverview } from "../answers/overview";
import { OutlineCollection } from "../answers/questions";
import { capital, count, seriesColour, signed, size, withoutPackage } from "../format";
import { WithTrace } from "../widgets/asked";
import { sizeAxis, timeAxis } from "../widgets/axes";
import { Chart, Point, Sparkline } from "../widgets/chart";
import { LabelLink, LinkState } from "../widgets/names";
import { Card, FilterBox, Heading, Note, Swatch, Tabs, useFilter } from "../widgets/parts";
import { useWindow, WindowPicker } from "../widgets/states";
import { nameColumn, numberColumn, spare, Table } from "../widgets/table";

const drawn = 6;
const sizes = (course: Course): number[] => course.states.map(([, bytes]) => bytes);

function pointsOf(course: Course, trace: TraceOverview): Point[] {
  return examinedCollections(trace).map((moment, place) => [moment.start_ns, course.states[place][1]]);
}

/** `marks` are the numbers of collections to draw a line at. */
export function GrowthChart({ trace, courses, marks, height }: { trace: TraceOverview; courses: Course[]; marks: (number | undefined)[]; height: number }) {
  const moments = examinedCollections(trace);
  return (
    <Chart label="Growth over time" height={height} x={timeAxis} y={sizeAxis} xSpan={[0, trace.info.duration_ns]}
      rules={moments.filter((moment) => marks.includes(moment.index)).map((moment) => [moment.start_ns, "bound"])}
      series={courses.map((course, place) => ({ name: course.name, colour: seriesColour(place), mark: "dots", points: pointsOf(course, trace) }))}
      stops={moments.map((moment, at) => ({
        x: moment.start_ns, title: `After collection ${moment.index}`,
        rows: () => courses.map((course, place) => [withoutPackage(course.name), size(course.states[at][1]), seriesColour(place)]),
      }))} />
  );
}

/** Gives `children` a test for names. By holder, the filter also finds the holders of the classes that it matches. */
export function Filtered({ by, at, children }: { by: string; at: string; children(matches: (name: string) => boolean): JSX.Element }) {
  const filter = useFilter();
  const matches = (name: string) => name.toLowerCase().includes(filter);
  return filter && by === "holder" ? <HoldersOf {...{ filter, at }}>{(holders) => children((name) => matches(name) || holders.has(name))}</HoldersOf> : children(matches);
}

function HoldersOf({ filter, at, children }: { filter: string; at: string; children(holders: Set<string>): JSX.Element }) {
  const asking = useAsking("groups", { at, by: "class,holder", match: filter, limit: 10_000 });
  const holders = new Set(answerOf(asking)?.groups.map(({ key }) => key[1]));
  return (
    <div aria-busy={asking.reply.is === "pending"}>
      {children(holders)}
      <Note>{asking.reply.is === "pending" ? "Looking for" : "This includes"} the holders of the classes that match.</Note>
    </div>
  );
}

function Growth({ trace, by }: { trace: TraceOverview; by: "holder" | "class" }) {
  const among = examinedCollections(trace).map((each): OutlineCollection => [each.index, each.kind, each.start_ns, each.has_before]);
  const numbers = among.map(([number]) => number);
  const asked = useWindow(numbers);
  const nearest = (number: number) => [...numbers].sort((a, b) => Math.abs(a - number) - Math.abs(b - number))[0];
  const window = { ...asked, from: nearest(asked.from), to: nearest(asked.to) };
  const [from, to] = [window.from, window.to].sort((a, b) => a - b);
  const [first, last] = [numbers.indexOf(from), numbers.indexOf(to)];
  const courses = (by === "class" ? trace.classes : trace.holders).growth.filter((course) => sizes(course).some((bytes) => bytes > 0));
  const columns = [
    nameColumn<Course>(capital(by), (course) => course.name, (course, place) =>
      <><Swatch colour={place < drawn ? seriesColour(place) : "none"} /><LabelLink by={by} name={course.name} /></>),
    spare(numberColumn<Course>("Most seen", (course) => Math.max(...sizes(course)), size)),
    spare(numberColumn<Course>("Objects", (course) => course.states[last][0], count)),
    numberColumn<Course>("Size", (course) => course.states[last][1], size),
    numberColumn<Course>("Change", (course) => course.states[last][1] - course.states[first][1], (bytes) => signed(bytes, size)),
    numberColumn<Course>("Course", (course) => sizes(course).filter((bytes, at, all) => bytes > all[at - 1]).length,
      (_, course) => <Sparkline points={pointsOf(course, trace)} />)];
  return (
    <Card>
      <WindowPicker among={among} window={window} />
      <LinkState.Provider value={`after:${to}`}>
        <Filtered by={by} at={`after:${to}`}>{(matches) => (
          <Table label="Growth" columns={columns} rows={courses.filter((course) => matches(course.name))} sort="-Change" empty="Nothing matches the filter."
            above={(rows) => <GrowthChart trace={trace} courses={rows.slice(0, drawn)} marks={[from, to]} height={230} />} />
        )}</Filtered>
      </LinkState.Provider>
      <Note>
        What the roots hold strongly after {count(numbers.length)} of the collections; a peak between those is not seen. Objects and Size are
        after collection {to}, and Change is since {from}. An object's holder is the field of the innermost data structure that it lives in.
        Sort or filter the table to choose what is drawn.
      </Note>
    </Card>
  );
}

export function GrowthView() {
  const [by, setBy] = useChoice("by", ["holder", "class"]);
  return (
    <>
      <Heading title="Growth"><Tabs label="Grouping" titles={{ holder: "By holder", class: "By class" }} chosen={by} choose={setBy} /><FilterBox /></Heading>
      <WithTrace>{(trace) => <Growth trace={trace} by={by} />}</WithTrace>
    </>
  );
}
