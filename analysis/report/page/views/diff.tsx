// The heap after one collection against the heap after another.
import { useChoice, useParameter } from "../address";
import { useInput } from "../answers/input";
import { isServed } from "../answers/offline";
import { AnswerTo, DiffGroup, Fates } from "../answers/questions";
import { amount, capital, count, signed, size } from "../format";
import { Asked, WithTrace } from "../widgets/asked";
import { Bar, labelColumns } from "../widgets/lists";
import { LinkState } from "../widgets/names";
import { Card, Caveats, Figures, FilterBox, Heading, Note, Tabs } from "../widgets/parts";
import { useWindow, WindowPicker } from "../widgets/states";
import { Column, numberColumn, Table } from "../widgets/table";
import { ChainPicker, useChain } from "./groups";
import { Filtered } from "./growth";

function columnsFor(by: string[], rows: DiffGroup[]): Column<DiffGroup>[] {
  const fate = (name: Exclude<keyof Fates, "temporary">): Column<DiffGroup> => ({
    title: capital(name), style: "amount", value: (row) => row[name].bytes,
    show: (row) => <>{size(row[name].bytes)}<small className="tally">×{count(row[name].objects)}</small></>,
  });
  const change = (title: string, value: (row: DiffGroup) => number) => {
    const most = Math.max(1, ...rows.map((row) => Math.abs(value(row))));
    return numberColumn(title, value, (bytes) => <Bar share={Math.abs(bytes) / most} tone={bytes > 0 ? "more" : "less"}>{signed(bytes, size)}</Bar>);
  };
  // An object may pass from one holder to another, so the file's counts tell only of a class how many of its own died.
  return [...labelColumns<DiffGroup>(by), fate("born"), ...(isServed || by[0] === "class" ? [fate("died")] : []), fate("survived"),
    change("Change", (row) => row.change_bytes), ...(isServed ? [] : [change("Reachable", (row) => row.reachable_change_bytes!)])];
}

function DiffTable({ diff, by, to }: { diff: AnswerTo<"diff">; by: string[]; to: string }) {
  return (
    <LinkState.Provider value={to}>
      <Figures of={{ Born: amount(diff.born), Died: amount(diff.died), Survived: amount(diff.survived), "Came and went": diff.temporary?.objects ? amount(diff.temporary) : "" }} />
      <Filtered by={by.join(",")} at={to}>{(matches) => {
        const rows = diff.groups.filter((group) => group.key.some(matches));
        return <Table label="Diff" columns={columnsFor(by, rows)} rows={rows} sort={isServed ? "-Change" : "-Reachable"} empty="Nothing matches the filter." />;
      }}</Filtered>
      {diff.row_count > diff.groups.length && <Note>These changed most, and {count(diff.row_count - diff.groups.length)} more are left out. <code>heapreel diff</code> has all.</Note>}
      <Caveats of={diff.caveats} />
    </LinkState.Provider>
  );
}

function Diff({ by, scope }: { by: string[]; scope: string }) {
  const { collections } = useInput().outline;
  const window = useWindow(collections.map(([number]) => number));
  const [from, to] = [window.from, window.to].sort((a, b) => a - b).map((number) => `after:${number}`);
  return (
    <Card>
      <WindowPicker among={collections} window={window} />
      {isServed && <ChainPicker />}
      <Asked question="diff" of={{ from, to, by: by.join(","), scope, limit: 10_000 }}>{(diff) => <DiffTable diff={diff} by={by} to={to} />}</Asked>
      <Note>
        The heap after the earlier of the two against the heap after the later, object by object.{" "}
        {!isServed ? "Garbage counts until it is collected, except under Reachable, which is the change in what the roots hold strongly."
          : scope === "all" ? "Garbage counts until it is collected." : "Only what the roots hold strongly counts."}
      </Note>
    </Card>
  );
}

export function DiffView() {
  const [by, setBy] = useChain();
  const [scope, setScope] = useChoice("scope", ["reachable", "all"]);
  const { outline, askingOverview } = useInput();
  const diff = <Diff by={by} scope={scope} />;
  // The usual window is the first finding's, which comes with the overview.
  const isChosen = useParameter("from")[0] !== "" || askingOverview.reply.is === "cancelled";
  return (
    <>
      <Heading title="Diff">
        {isServed ? <Tabs label="Scope" titles={{ reachable: "Reachable", all: "With garbage" }} chosen={scope} choose={setScope} />
          : <Tabs label="Grouping" titles={{ class: "By class", holder: "By holder" }} chosen={by[0]} choose={(name) => setBy([name])} />}
        <FilterBox />
      </Heading>
      {isChosen && outline.collections.length > 0 ? diff : <WithTrace>{() => diff}</WithTrace>}
    </>
  );
}
