// What is reachable over time, by class or by holder. The chart draws the table's first rows.
import { sizeAxis, timeAxis } from "./axes";
import { Chart, Point, sparkline } from "./chart";
import { Choice, follow, tabs } from "./controls";
import { collectionOf, data, Group, Groups } from "./data";
import { card, note, section, swatch, toolbar } from "./dom";
import { count, seriesColour, signed, size, withoutPackage } from "./format";
import { nameColumn, numberColumn, Table } from "./table";

export type Grouping = "By holder" | "By class";
export const groupsOf = (grouping: Grouping): Groups => (grouping === "By class" ? data.classes : data.holders);
export const groupTitle = (grouping: Grouping): string => (grouping === "By class" ? "Class" : "Holder");

const drawn = 6;
const moments = data.examined.map(collectionOf);
const sizes = (group: Group): number[] => group.states.map(([, bytes]) => bytes);
const pointsOf = (group: Group): Point[] => sizes(group).map((bytes, place) => [moments[place].start_ns, bytes]);
const lastOf = (group: Group) => group.states[group.states.length - 1];

export function growth() {
  const grouping = new Choice<Grouping>("By holder");
  const chart = new Chart({ label: "Growth over time", height: 230, x: timeAxis, y: sizeAxis });
  const table = new Table<Group>("Growth", "Change", true, drawn, (rows) => {
    const top = rows.slice(0, drawn);
    chart.show({
      series: top.map((group, place) => ({ name: group.name, colour: seriesColour(place), mark: "dots", points: pointsOf(group) })),
      stops: moments.map((moment, at) => ({
        x: moment.start_ns, title: `After collection ${moment.index}`,
        rows: () => top.map((group, place) => [withoutPackage(group.name), size(group.states[at][1]), seriesColour(place)]),
      })),
      xSpan: [0, data.info.duration_ns],
    });
  });
  follow([grouping], () => table.show([
    nameColumn(groupTitle(grouping.value), (group) => group.name, (place) => swatch(place < drawn ? seriesColour(place) : "none")),
    numberColumn("Peak", (group) => Math.max(...sizes(group)), (bytes) => size(bytes)),
    numberColumn("Objects at the end", (group) => lastOf(group)[0], count),
    numberColumn("At the end", (group) => lastOf(group)[1], size),
    numberColumn("Change", (group) => lastOf(group)[1] - sizes(group)[0], (bytes) => signed(bytes, size)),
    ...(moments.length > 2 ? [numberColumn<Group>("Second half", (group) => lastOf(group)[1] - sizes(group)[(moments.length - 1) >> 1], (bytes) => signed(bytes, size))] : []),
    { title: "Course", style: "number", value: (group) => sizes(group).filter((bytes, at, all) => bytes > all[at - 1]).length, show: (group) => sparkline(pointsOf(group)) },
  ], groupsOf(grouping.value).growth.filter((group) => sizes(group).some((bytes) => bytes > 0))));
  return section("growth", "Growth", card(toolbar(tabs("Grouping", grouping, ["By holder", "By class"])), chart.element, table.element,
    note("What the roots hold strongly after each collection that this report holds. An object's holder is the field of the data ",
      "structure that it lives in. Sort or search the table to choose what is drawn.")));
}
