// The first view: the verdict on a trace with its timeline, or the suspects in a dump.
import { DumpOverview, examinedCollections, isTrace, Leaks, NoLeak, Overview, reachableIn, TraceOverview } from "../answers/overview";
import { isServed } from "../answers/offline";
import { capital, count, counted, percent, rate, size, time, withoutPackage } from "../format";
import { WithOverview } from "../widgets/asked";
import { Sparkline } from "../widgets/chart";
import { HolderLink, Link, LinkState } from "../widgets/names";
import { Card, Caveats, Figures, Note } from "../widgets/parts";
import { nameColumn, numberColumn, Table, textColumn } from "../widgets/table";
import { AuditFindings, AuditResult, faultsOf } from "./audit";
import { LeakCard, SuspectCard } from "./findings";
import { Timeline } from "./timeline";

function ValuesNotice({ overview }: { overview: Overview }) {
  const input = isTrace(overview) ? "trace" : "dump";
  if (overview.values === "none") return null;
  return overview.values === "left_out"
    ? <p className="hint values">This report holds no values of the program: they were left out with <code>--no-values</code>. The {input} itself has them.</p>
    : (
      <p className="caveat values">
        <b>This {isServed ? "page shows" : "report holds"} data of the program</b>, such as the text of keys, from a {input} that has it.
        {" "}<code>heapreel report --no-values</code> makes a report without.
      </p>
    );
}

function Headline({ leaks }: { leaks: Leaks }) {
  if (leaks.verdict !== "leak") return <span>{capital(leaks.summary)}</span>;
  const worst = leaks.findings[0];
  return (
    <span>
      <LinkState.Provider value={worst.to}><Link to="class" of={{ name: worst.class }}><code>{withoutPackage(worst.class)}</code></Link></LinkState.Provider>
      {" "}grows by {rate(worst.growth_bytes_per_s)}{leaks.finding_count > 1 && `, and ${counted(leaks.finding_count - 1, "more leak")}`}
    </span>
  );
}

const grows = (row: NoLeak): boolean => row.grew_steadily || row.reason === "undecided" || row.reason === "slowing";

function RuledOut({ title, why, rows }: { title: string; why: string; rows: NoLeak[] }) {
  return rows.length === 0 ? null : (
    <Card title={title}>
      <Table<NoLeak> label={title} rows={rows} sort="-Kept at most" fewest={5} columns={[
        nameColumn("Holder", (row) => row.holder ?? "", (row) => <HolderLink name={row.holder ?? "(garbage)"} />),
        textColumn(why, (row) => row.text),
        numberColumn("Kept at most", (row) => row.bytes, (bytes, row) =>
          <><Sparkline points={row.points} colour={grows(row) ? "var(--warning)" : undefined} /><span className="aligned">{size(bytes)}</span></>)]} />
      <Note>
        All that the holder kept alive, at whichever collection that was most. Growth can show less: it looks at some collections only,
        and counts an object under the innermost data structure that it is in.
      </Note>
    </Card>
  );
}

function TraceVerdict({ trace }: { trace: TraceOverview }) {
  const { leaks, info } = trace;
  const worst = leaks.findings[0];
  const tone = leaks.verdict === "clean" && faultsOf(trace).length > 0 ? "fault" : leaks.verdict;
  return (
    <>
      <div className={`banner ${tone}`}>
        <h1><span className={`badge ${leaks.verdict}`}>{tone === "fault" ? "no leak" : leaks.verdict}</span><Headline leaks={leaks} /></h1>
        {leaks.verdict === "leak" && leaks.out_of_memory !== null && <p>{capital(leaks.summary)}.</p>}
        {worst?.seconds_to_full ? <p>{capital(worst.outlook)}.</p> : null}
        {leaks.advice !== null && <p>Next: {leaks.advice}</p>}
        <AuditResult trace={trace} />
        <Figures of={{
          JVM: `JDK ${info.jdk}, ${info.collector}`, Recorded: time(info.duration_ns), [info.light ? "States" : "Collections"]: count(info.collections + (info.light ? info.observations : 0)),
          "Paused, not counting the recorder": percent(trace.pause_share), Allocated: size(examinedCollections(trace).at(-1)!.allocated_so_far),
          "Reachable at the end": size(reachableIn(trace.examined.at(-1)!.after).bytes),
        }} />
      </div>
      <ValuesNotice overview={trace} />
      <Caveats of={trace.caveats} />
      {leaks.findings.map((leak, place) => <LeakCard key={leak.holders[0]} leak={leak} place={place} duration={info.duration_ns} />)}
      {leaks.finding_count > leaks.findings.length && <Note>These are the {leaks.findings.length} fastest. <code>heapreel leaks -n 0</code> has all.</Note>}
      {leaks.watch.map((leak, place) => <LeakCard key={leak.holders[0]} leak={leak} place={place} duration={info.duration_ns} />)}
      <AuditFindings trace={trace} />
      <Timeline trace={trace} />
      <RuledOut title="Still growing" why="Why no finding" rows={leaks.ruled_out.filter(grows)} />
      <RuledOut title="Not leaks" why="Why not" rows={leaks.ruled_out.filter((row) => !grows(row))} />
    </>
  );
}

function DumpVerdict({ overview }: { overview: DumpOverview }) {
  const { dump, suspects: { suspects, live, doubt } } = overview;
  const [first] = suspects;
  return (
    <>
      <div className="banner inconclusive">
        <h1>
          <span className="badge">inconclusive</span>
          {first ? (
            <span>
              <Link to="holder" of={{ name: first.holders[0] }}><code>{withoutPackage(first.holders[0])}</code></Link> holds {size(first.bytes)}
              {suspects.length > 1 && `, and ${counted(suspects.length - 1, "more suspect")}`}
            </span>
          ) : <span>No holder stands out</span>}
        </h1>
        <p>{capital(doubt)}. To see what grows, give <code>heapreel leaks</code> three dumps of one run, or run <code>heapreel open --pid PID</code>.</p>
        <Figures of={{ "In the dump": size(dump.total.bytes), Reachable: size(live.bytes), Objects: count(dump.total.objects), Classes: count(dump.classes), Threads: count(dump.threads) }} />
      </div>
      <ValuesNotice overview={overview} />
      <Caveats of={overview.caveats} />
      {suspects.map((suspect, place) => <SuspectCard key={place} suspect={suspect} place={place} reachable={live.bytes} />)}
      <Note>{capital(dump.layout)}.</Note>
    </>
  );
}

export const VerdictView = () =>
  <WithOverview>{(overview) => (isTrace(overview) ? <TraceVerdict trace={overview} /> : <DumpVerdict overview={overview} />)}</WithOverview>;
