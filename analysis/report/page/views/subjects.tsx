// One class, holder or site, and what it leads to.
import { useChoice, useParameter } from "../address";
import { useInput } from "../answers/input";
import { isServed } from "../answers/offline";
import { TraceOverview } from "../answers/overview";
import { Selection } from "../answers/questions";
import { amount, parseState, size, sum } from "../format";
import { Asked, OpenHint, WithTrace } from "../widgets/asked";
import { Bar, GroupTable } from "../widgets/lists";
import { ClassLink, Code, isField, Link, SiteLink } from "../widgets/names";
import { Beside, Card, Heading, Note, Tabs } from "../widgets/parts";
import { GroupsStatePicker } from "../widgets/states";
import { nameColumn, numberColumn, Table } from "../widgets/table";
import { Members, membersColumn, ScopePicker, useSelection } from "./groups";
import { GrowthChart } from "./growth";
import { Flames } from "./sites";

type Kind = "class" | "holder" | "site";

function useSubject(kind: Kind): { name: string; selection: Selection; isDump: boolean } {
  const [name] = useParameter("name");
  return { name, selection: { ...useSelection(), [`where.${kind}`]: name }, isDump: useInput().outline.is_dump };
}

function Related({ title, by, selection, empty = "None in this state." }: { title: string; by: Kind; selection: Selection; empty?: string }) {
  return (
    <Card title={title}>
      <Asked question="groups" of={{ ...selection, by, limit: 1000 }}>{(answer) => (
        <>
          {answer.row_count > 1 && <p>{amount(answer.total)} in all.</p>}
          <GroupTable label={title} by={[by]} answer={answer} more={membersColumn([by], selection)} fewest={6} empty={empty} />
        </>
      )}</Asked>
    </Card>
  );
}

function Growth({ kind, name, at }: { kind: "class" | "holder"; name: string; at?: string }) {
  return (
    <Card title="Growth">
      <WithTrace>{(trace) => {
        const course = (kind === "class" ? trace.classes : trace.holders).growth.find((each) => each.name === name);
        if (course) return <GrowthChart trace={trace} courses={[course]} marks={[parseState(at)?.collection]} height={170} />;
        return isServed ? <Note>It has no reachable object after any of the collections that were examined for growth.</Note> : <OpenHint what="the growth of so small a group" />;
      }}</WithTrace>
    </Card>
  );
}

/** A class's sites, from the stacks of all allocations. */
function Allocated({ trace, name }: { trace: TraceOverview; name: string }) {
  const sizes = new Map<string, number>();
  for (const [bytes, ...frames] of trace.allocated_stacks) {
    const label = trace.names[frames.at(-2)!];
    if (trace.names[frames.at(-1)!] === name && label) sizes.set(label, (sizes.get(label) ?? 0) + bytes);
  }
  const total = sum([...sizes.values()]);
  return (
    <Table<[string, number]> label="Allocated" rows={[...sizes]} sort="-Allocated" fewest={6}
      empty={trace.info.light ? "A light trace does not have all allocations." : "Not among the stacks that allocated most."} columns={[
        nameColumn("Site", ([label]) => label, ([label]) => <SiteLink name={label} />),
        numberColumn("Allocated", ([, bytes]) => bytes, (bytes) => <Bar share={bytes / total}>{size(bytes)}</Bar>)]} />
  );
}

const Instances = ({ title, selection }: { title: string; selection: Selection }) =>
  <Card title={title}>{isServed ? <Members selection={selection} /> : <OpenHint what="single objects" />}</Card>;

export function ClassView() {
  const { name, selection, isDump } = useSubject("class");
  return (
    <>
      <Heading kind="Class" title={<Code name={name} />}><ScopePicker /><GroupsStatePicker /></Heading>
      <Beside>
        <Related title="Holders" by="holder" selection={selection} />
        {!isDump && <Related title="Sites" by="site" selection={selection} />}
      </Beside>
      <Instances title="Instances" selection={selection} />
      {!isDump && (
        <Beside>
          <Growth kind="class" name={name} at={selection.at} />
          <Card title="Allocated in the whole run"><WithTrace>{(trace) => <Allocated trace={trace} name={name} />}</WithTrace></Card>
        </Beside>
      )}
    </>
  );
}

export function HolderView() {
  const { name, selection, isDump } = useSubject("holder");
  return (
    <>
      <Heading kind="Holder" title={<Code name={name} />}><GroupsStatePicker /></Heading>
      {isField(name) && (
        <p>
          A field of <ClassLink name={name.slice(0, name.lastIndexOf("."))} />.{" "}
          {isServed && <Link to="cut" of={{ fields: name }}>See what cutting it frees.</Link>}
        </p>
      )}
      <Beside>
        <Related title="Classes" by="class" selection={selection}
          empty="Nothing counts under this holder in this state. An object counts under the field of the innermost data structure that it is in." />
        {!isDump && <Related title="Sites" by="site" selection={selection} />}
      </Beside>
      <Instances title="Objects" selection={selection} />
      {!isDump && <Growth kind="holder" name={name} at={selection.at} />}
    </>
  );
}

export function SiteView() {
  const { name, selection, isDump } = useSubject("site");
  const [order, setOrder] = useChoice("order", ["lines", "callers"]);
  const method = name.replace(/ ?\(.*/s, "");
  const owner = <p>A line of <ClassLink name={method.slice(0, method.lastIndexOf("."))} />.{isDump && " A heap dump does not say what was allocated there."}</p>;
  return (
    <>
      <Heading kind="Site" title={<Code name={name} />}><ScopePicker /><GroupsStatePicker /></Heading>
      {owner}
      {!isDump && (
        <>
          <Beside>
            <Related title="Classes" by="class" selection={selection} empty="Nothing in this state is known to have been allocated at this very line." />
            <Related title="Holders" by="holder" selection={selection} />
          </Beside>
          <Card title="Allocated through this method" tools={<Tabs label="Direction" titles={{ lines: "Its callers", callers: "What it calls" }} chosen={order} choose={setOrder} />}>
            <WithTrace>{(trace) => <Flames trace={trace} of={trace.info.light ? "live" : "allocated"} order={order} through={method} />}</WithTrace>
          </Card>
          <Instances title="Sampled objects" selection={selection} />
        </>
      )}
    </>
  );
}
