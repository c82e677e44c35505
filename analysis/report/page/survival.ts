// How long objects live. The chart draws the table's first rows.
import { shareAxis, wholeAxis } from "./axes";
import { Chart } from "./chart";
import { Choice, follow, tabs } from "./controls";
import { Curve, data } from "./data";
import { card, code, note, section, swatch, toolbar } from "./dom";
import { count, counted, percent, seriesColour, size, withoutPackage } from "./format";
import { nameColumn, numberColumn, Table } from "./table";

const drawn = 6;
const smallestShare = 1e-7;

function curvesCard(curves: Curve[]) {
  const measure = new Choice<"Bytes" | "Objects">("Bytes");
  const chart = new Chart({ label: "Survival curves", height: 240, x: wholeAxis, y: shareAxis });
  const table = new Table<Curve>("Survival", "Survived", true, drawn, (rows) => {
    const lines = rows.slice(0, drawn).map((curve, place) => ({
      name: withoutPackage(curve.class), colour: seriesColour(place), mark: "steps" as const,
      points: curve.survival.map((step): [number, number] =>
        [step.age, (measure.value === "Bytes" ? step.percent_of_bytes : step.percent_of_objects) / 100]),
    }));
    const points = lines.flatMap((line) => line.points);
    const ages = [...new Set(points.map(([age]) => age))].sort((a, b) => a - b);
    const lowest = Math.min(0.5, ...points.map(([, share]) => (share > 0 ? Math.max(share, smallestShare) : 1)));
    const shareAt = (line: [number, number][], age: number) =>
      (age > line[line.length - 1]?.[0] ? undefined : line.filter(([from]) => from <= age).pop()?.[1]);
    chart.show({
      series: lines, xSpan: [0, Math.max(1, ...ages)], ySpan: [10 ** Math.floor(Math.log10(lowest)), 1],
      stops: ages.map((age) => ({
        x: age, title: `Live through ${counted(age, "collection")}`,
        rows: () => lines.map((line) => {
          const share = shareAt(line.points, age);
          return [line.name, share === undefined ? "none seen" : percent(share), line.colour];
        }),
      })),
    });
  });
  follow([measure], () => {
    const [part, show] = measure.value === "Bytes" ? (["bytes", size] as const) : (["objects", count] as const);
    table.show([
      nameColumn("Class", (curve) => curve.class, (place) => swatch(place < drawn ? seriesColour(place) : "none")),
      numberColumn("Allocated", (curve) => curve[part], show),
      numberColumn("Survived", (curve) => curve.survived[part], show),
      numberColumn("Share", (curve) => curve.survived[part] / (curve[part] || 1), percent)], curves);
  });
  return card(toolbar(tabs("Measure", measure, ["Bytes", "Objects"])), chart.element, table.element,
    note("The share of what was allocated that is still live after so many collections, on a logarithmic scale. Survived is what was live ",
      "at its first. The last objects are not seen to die, so the curves are Kaplan-Meier estimates."));
}

export function survival() {
  return section("survival", "Survival",
    data.survival ? curvesCard(data.survival) : note("This report was made with ", code("--quick"), ", so it has no survival curves."));
}
