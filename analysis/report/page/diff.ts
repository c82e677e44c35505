// The heap after one collection against the heap after another.
import { Choice, collectionMenu, follow, tabs } from "./controls";
import { Amount, collectionOf, data, DiffRow } from "./data";
import { card, code, figures, fill, h, note, section, toolbar } from "./dom";
import { count, counted, signed, size } from "./format";
import { Grouping, groupsOf, groupTitle } from "./growth";
import { Column, nameColumn, numberColumn, Table } from "./table";

/** Where a row has each figure. An amount's bytes follow its objects. */
const at = { born: 1, died: 3, survived: 5, change: 7, reachable: 8 };

function columnsFor(grouping: Grouping, rows: DiffRow[]): Column<DiffRow>[] {
  const amount = (title: string, place: number): Column<DiffRow> => ({
    title, style: "amount", value: (row) => row[place + 1],
    show: (row) => [size(row[place + 1]), h("small", { class: "tally" }, `×${count(row[place])}`)],
  });
  const change = (title: string, place: number) => {
    const most = Math.max(1, ...rows.map((row) => Math.abs(row[place])));
    return numberColumn<DiffRow>(title, (row) => row[place], (bytes) =>
      h("span", { class: `change ${bytes > 0 ? "more" : "less"}`, style: `--share:${(100 * Math.abs(bytes)) / most}%` }, signed(bytes, size)));
  };
  // An object may pass from one holder to another, so only a class can tell how many of its own died.
  return [nameColumn(groupTitle(grouping), ([name]) => data.names[name]), amount("Born", at.born),
    ...(grouping === "By class" ? [amount("Died", at.died)] : []),
    amount("Survived", at.survived), change("Change", at.change), change("Reachable", at.reachable)];
}

function summary(from: number, to: number) {
  const { born, died, survived } = data.classes.diffs[to][from];
  const total = (amount: Amount) => `${size(amount.bytes)} in ${counted(amount.objects, "object")}`;
  const [earlier, later] = [from, to].map((place) => collectionOf(data.examined[place]));
  const gap = data.info.gaps.find((each) => each.collection > earlier.index && each.collection <= later.index);
  return [figures(["Born", total(born)], ["Died", total(died)], ["Survived", total(survived)],
    ["Allocated in between", size(later.allocated_so_far - earlier.allocated_so_far)]),
    gap !== undefined && h("p", { class: "caveat" }, `Objects got new ids at the gap before collection ${gap.collection}, so all count as died and born.`)];
}

export function diff() {
  const last = data.examined.length - 1;
  const [one, other] = [new Choice(last >> 1), new Choice(last)];
  const grouping = new Choice<Grouping>("By class");
  const [totals, rest] = [h("div"), h("div")];
  const table = new Table<DiffRow>("Diff", "Reachable");
  follow([one, other, grouping], () => {
    const [from, to] = [Math.min(one.value, other.value), Math.max(one.value, other.value)];
    const { groups, left_out } = groupsOf(grouping.value).diffs[to][from];
    fill(totals, summary(from, to));
    table.show(columnsFor(grouping.value, groups), groups);
    fill(rest, left_out > 0 && note(`These changed most, and ${count(left_out)} more are left out. `, code("heapreel diff"), " has all."));
  });
  return section("diff", "Two collections", card(
    toolbar(collectionMenu("From", one), collectionMenu("To", other), tabs("Grouping", grouping, ["By class", "By holder"])), totals, table.element, rest,
    note("The heap after the earlier of the two against the heap after the later, object by object. ",
      "Garbage counts until it is collected, except under Reachable, which is the change in what the roots hold strongly.")));
}
