// One object: its fields and values, what holds it, what it retains, and its life.
import { useParameter } from "../address";
import { useInput } from "../answers/input";
import { isServed } from "../answers/offline";
import { Content, Entry, Field, ObjectFacts, Referrer, Shown } from "../answers/questions";
import { amount, count, size, stateText } from "../format";
import { Asked, IfWanted, OpenHint } from "../widgets/asked";
import { GroupTable, Summary } from "../widgets/lists";
import { ClassLink, HolderLink, Link, ObjectLink, StepLink } from "../widgets/names";
import { Beside, Card, Caveats, Figures, Heading, Note } from "../widgets/parts";
import { hopFor, Path } from "../widgets/path";
import { StatePicker, useAt } from "../widgets/states";
import { Column, nameColumn, Table, textColumn } from "../widgets/table";
import { DominatorTree } from "./dominators";
import { Birth, Life } from "./life";

const entriesAtATime = 20;

interface Subject { id: string; at?: string }

function Contents({ of }: { of: Content }) {
  return of.id === null ? <><span className="value">{of.summary}</span> <small>{of.class}</small></> : <><ObjectLink id={of.id} type={of.class!} /><Summary text={of.summary} /></>;
}

const valueColumn = <Row extends Content>() => nameColumn<Row>("Value", (row) => row.summary ?? "", (row) => <Contents of={row} />);

/** `total` counts only as far as the first entry beyond these. */
function Entries({ entries, total, offset, setOffset }: { entries: Entry[]; total: number; offset: number; setOffset(offset: number): void }) {
  const place: Column<Entry> = entries[0]?.index === undefined
    ? nameColumn("Key", (entry) => entry.key_summary ?? "", (entry) => <Contents of={{ class: entry.key_class!, id: entry.key_id!, summary: entry.key_summary! }} />)
    : { title: "Index", style: "number", value: (entry) => entry.index!, show: (entry) => entry.index };
  return (
    <>
      <h3>Entries</h3>
      <Table label="Entries" columns={[place, valueColumn()]} rows={entries} fewest={entriesAtATime} empty="It is empty." />
      {(offset > 0 || total > entriesAtATime) && (
        <p className="pager">
          {count(offset + 1)} to {count(offset + entries.length)}
          <button className="plain" disabled={offset === 0} onClick={() => setOffset(Math.max(0, offset - entriesAtATime))}>Previous</button>
          <button className="plain" disabled={offset + entriesAtATime >= total} onClick={() => setOffset(offset + entriesAtATime)}>Next</button>
        </p>
      )}
    </>
  );
}

function Fields({ subject }: { subject: Subject }) {
  const [offsetText, setOffset] = useParameter("offset", "0", "replace");
  const offset = Number(offsetText) || 0;
  const columns: Column<Field>[] = [{
    title: "Field", style: "text", value: (field) => field.field,
    show: (field) => {
      const name = <code title={field.declared_by}>{field.static && "static "}{field.field}</code>;
      return field.id === null ? name : <Link to="holder" of={{ name: `${field.declared_by}.${field.field}` }}>{name}</Link>;
    },
  }, valueColumn()];
  const show = (shown: Shown) => (
    <>
      {typeof shown.value === "string" && <pre className="value">{shown.value}{shown.is_cut && "…"}</pre>}
      {(shown.fields.length > 0 || !shown.entries) && <Table label="Fields" columns={columns} rows={shown.fields} fewest={shown.entries ? 5 : 20} empty="It has none." />}
      {shown.entries && <Entries entries={shown.entries} total={shown.row_count} offset={offset} setOffset={(next) => setOffset(String(next))} />}
      <Caveats of={shown.caveats} />
    </>
  );
  return <Card title="Fields"><Asked question="show" of={{ ...subject, offset, limit: entriesAtATime }}>{show}</Asked></Card>;
}

function Referrers({ subject }: { subject: Subject }) {
  const columns = [
    nameColumn<Referrer>("Object", (row) => row.class, (row) => <ObjectLink id={row.id} type={row.class} />),
    nameColumn<Referrer>("Through", (row) => row.slot, (row) => <StepLink name={row.slot} />),
    textColumn<Referrer>("Strength", (row) => row.strength)];
  return (
    <Card title="Referrers">
      <Asked question="referrers" of={{ ...subject, limit: 1000 }}>{({ rows, row_count }) =>
        <Table label="Referrers" columns={columns} rows={rows} total={row_count} empty="Nothing refers to it." />}</Asked>
    </Card>
  );
}

function Paths({ subject, facts }: { subject: Subject; facts: ObjectFacts }) {
  const [paths, setPaths] = useParameter("paths");
  if (facts.steps.length === 0) return <Card title="Paths to roots"><Note>No root leads to it: it is garbage that has not been collected yet.</Note></Card>;
  return (
    <Card title="Paths to roots" tools={<button className="link" onClick={() => setPaths(paths ? "" : "all")}>{paths ? "Only the best" : "Find every holder"}</button>}>
      {paths ? (
        <Asked question="why" of={{ ...subject, limit: 20 }}>{({ owners, row_count }) => (
          <>
            <div className="paths">{owners.map((owner, place) => (
              <div key={place}>
                <h3 className="fit"><HolderLink name={owner.holder} /><small>{[owner.strength !== "strong" && owner.strength, !owner.certain && "may be stale"].filter(Boolean).join(", ")}</small></h3>
                <Path hops={owner.steps.map(hopFor)} />
              </div>
            ))}</div>
            {row_count > owners.length && <Note>{count(row_count - owners.length)} more are left out. <code>heapreel why -n 0</code> has all.</Note>}
          </>
        )}</Asked>
      ) : <Path hops={facts.steps.map(hopFor)} />}
    </Card>
  );
}

function Present({ subject, facts }: { subject: Subject; facts: ObjectFacts }) {
  const { object, dominator } = facts;
  return (
    <>
      <Card>
        <p className="subject"><ClassLink name={object.type} /><Summary text={object.summary} /></p>
        <Figures of={{ "Own size": size(object.bytes), Retains: object.retained.objects > 0 && amount(object.retained), Held: facts.reach, Address: facts.address, Space: facts.space }} />
        <Figures layout="facts" of={{
          Holder: facts.holder && <HolderLink name={facts.holder} />, "Dominated by": dominator && <ObjectLink {...dominator} />,
          Born: facts.birth && <Birth birth={facts.birth} />,
        }} />
      </Card>
      <Beside><Fields subject={subject} /><Paths subject={subject} facts={facts} /></Beside>
      <Referrers subject={subject} />
      {object.retained.objects > 1 && (
        <Card title="What it retains">
          <DominatorTree id={subject.id} whole={object.retained.bytes} />
          <h3>By class</h3>
          <IfWanted parameter="classes" label="Count them" objects={object.retained.objects}>
            <Asked question="retained" of={{ ...subject, limit: 500 }}>{(answer) => <GroupTable label="Retained" by={["class"]} answer={answer} fewest={5} />}</Asked>
          </IfWanted>
        </Card>
      )}
    </>
  );
}

export function ObjectView() {
  const [id] = useParameter("id");
  const subject = { id, at: useAt() };
  const { is_dump } = useInput().outline;
  if (!isServed) return <><Heading kind="Object" title={`#${id}`} /><OpenHint what="single objects" /></>;
  return (
    <>
      <Heading kind="Object" title={`#${id}`}><StatePicker /></Heading>
      <Asked question="object" of={subject}>{(facts) => (facts.object ? <Present subject={subject} facts={facts} /> : (
        <p className="hint">No object has this id {stateText(subject.at)}.{!is_dump && " It was not born yet, or has been collected."}</p>
      ))}</Asked>
      {!is_dump && <Life id={id} />}
    </>
  );
}
