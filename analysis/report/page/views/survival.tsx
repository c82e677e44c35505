// How long objects live. The chart draws the table's first rows.
import { useChoice } from "../address";
import { Amount, Curve } from "../answers/overview";
import { count, counted, percent, seriesColour, size, withoutPackage } from "../format";
import { WithTrace } from "../widgets/asked";
import { shareAxis, wholeAxis } from "../widgets/axes";
import { Chart } from "../widgets/chart";
import { ClassLink } from "../widgets/names";
import { Card, FilterBox, Heading, Note, Swatch, Tabs, useFilter } from "../widgets/parts";
import { nameColumn, numberColumn, Table } from "../widgets/table";
import { whyNoLives } from "./audit";

const drawn = 6;
const smallestShare = 1e-7;

function Curves({ curves, measure }: { curves: Curve[]; measure: keyof Amount }) {
  const lines = curves.map((curve, place) => ({
    name: withoutPackage(curve.class), colour: seriesColour(place), mark: "steps" as const,
    points: curve.survival.map((step): [number, number] => [step.age, step[`percent_of_${measure}`] / 100]),
  }));
  const points = lines.flatMap((line) => line.points);
  const ages = [...new Set(points.map(([age]) => age))].sort((a, b) => a - b);
  const lowest = Math.min(0.5, ...points.map(([, share]) => (share > 0 ? Math.max(share, smallestShare) : 1)));
  const shareAt = (line: [number, number][], age: number) => (age > line[line.length - 1]?.[0] ? undefined : line.filter(([from]) => from <= age).pop()?.[1]);
  return (
    <Chart label="Survival curves" height={240} x={wholeAxis} y={shareAxis} series={lines}
      xSpan={[0, Math.max(1, ...ages)]} ySpan={[10 ** Math.floor(Math.log10(lowest)), 1]}
      stops={ages.map((age) => ({
        x: age, title: `Live through ${counted(age, "collection")}`,
        rows: () => lines.map((line) => {
          const share = shareAt(line.points, age);
          return [line.name, share === undefined ? "none seen" : percent(share), line.colour];
        }),
      }))} />
  );
}

export function SurvivalView() {
  const [measure, setMeasure] = useChoice("measure", ["bytes", "objects"]);
  const filter = useFilter();
  const show = measure === "bytes" ? size : count;
  const columns = [
    nameColumn<Curve>("Class", (curve) => curve.class, (curve, place) =>
      <><Swatch colour={place < drawn ? seriesColour(place) : "none"} />{curve.class === "all classes" ? curve.class : <ClassLink name={curve.class} />}</>),
    numberColumn<Curve>("Allocated", (curve) => curve[measure], show),
    numberColumn<Curve>("Survived", (curve) => curve.survived[measure], show),
    numberColumn<Curve>("Share", (curve) => curve.survived[measure] / (curve[measure] || 1), percent)];
  return (
    <>
      <Heading title="Survival"><Tabs label="Measure" titles={{ bytes: "Bytes", objects: "Objects" }} chosen={measure} choose={setMeasure} /><FilterBox /></Heading>
      <WithTrace>{(trace) => (trace.survival ? (
        <Card>
          <Table label="Survival" columns={columns} rows={trace.survival.filter((curve) => curve.class.toLowerCase().includes(filter))} sort="-Survived"
            empty="Nothing matches the filter." above={(rows) => <Curves curves={rows.slice(0, drawn)} measure={measure} />} />
          <Note>
            The share of what was allocated that is still live after so many collections, on a logarithmic scale. Survived is what was live
            at its first. The last objects are not seen to die, so the curves are Kaplan-Meier estimates.
          </Note>
        </Card>
      ) : <Note>Survival was not followed: {whyNoLives(trace)}.</Note>)}</WithTrace>
    </>
  );
}
