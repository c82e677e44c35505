// The audit's findings: faults in full, and the run's busiest stretches folded up.
import { Finding, TraceOverview } from "../answers/overview";
import { count, counted, percent, size, time, words } from "../format";
import { Bar } from "../widgets/lists";
import { ClassLink, LabelLink, LinkState, ObjectLink } from "../widgets/names";
import { Beside, Note } from "../widgets/parts";
import { Path } from "../widgets/path";

/** A smaller share would follow one that the finding's text has rounded to 100%. */
const smallestShare = 0.0005;

function Shares({ title, by, names, sizes, whole }: { title: string; by: string; names: string[]; sizes: number[]; whole: number }) {
  if (names.length === 0) return null;
  return (
    <div>
      <h3>{title}</h3>
      <ul className="shares fit">{names.map((name, place) => (place === 0 || sizes[place] >= smallestShare * whole) && (
        <li key={name}><Bar share={sizes[place] / whole}><LabelLink by={by} name={name} /><span>{size(sizes[place])} · {percent(sizes[place] / whole)}</span></Bar></li>
      ))}</ul>
    </div>
  );
}

/** Only where a dead object holds others is there a path: the other findings are about objects that nothing holds. */
function DeadPath({ finding }: { finding: Finding }) {
  const kept = finding.classes.slice(0, 3).map((name, place) => <span key={name}>{place > 0 && ", "}<ClassLink name={name} /></span>);
  return finding.field === null ? null : (
    <Path start="No root leads here" hops={[
      { via: "dead, but not collected", detail: "", to: <ObjectLink id={finding.dead_object} type={finding.dead_class ?? ""} /> },
      { via: finding.field, detail: `keeps ${size(finding.bytes)}`, to: kept, blame: "never cleared" }]} />
  );
}

function FindingCard({ finding }: { finding: Finding }) {
  const { first, last } = finding;
  return (
    <LinkState.Provider value={`before:${last}`}>
      <details className={`card finding ${finding.is_fault ? "fault" : "remark"}`} open={finding.is_fault}>
        <summary><h2>
          <span className="badge">{finding.is_fault ? "Audit" : "Note"}</span>{words(finding.kind)}
          <small>{size(finding.bytes)} · {time(finding.pause_ns)} of pauses · {first === last ? `collection ${first}` : `collections ${first} to ${last}`}</small>
        </h2></summary>
        <p>{finding.evidence} <b>{finding.advice}</b></p>
        <Beside>
          <DeadPath finding={finding} />
          <Shares title="Classes" by="class" names={finding.classes} sizes={finding.class_bytes} whole={finding.bytes} />
          <Shares title="Allocated at (estimated)" by="site" names={finding.sites} sizes={finding.site_bytes} whole={finding.bytes} />
        </Beside>
      </details>
    </LinkState.Provider>
  );
}

export const faultsOf = ({ audit }: TraceOverview): Finding[] => audit?.findings.filter((finding) => finding.is_fault) ?? [];

/** Why there is neither an audit nor a survival curve. */
export const whyNoLives = (trace: TraceOverview): string =>
  (trace.info.light ? "a light trace does not have every object" : "it is left out with --quick, and while a JVM is being followed");

/** Stands beside the leak verdict. */
export function AuditResult({ trace }: { trace: TraceOverview }) {
  const faults = faultsOf(trace);
  const [tone, text] = !trace.audit ? ["remark", `The collector's work was not audited: ${whyNoLives(trace)}.`]
    : faults.length === 0 ? ["clean", "No fault in the collector's work."]
    : ["fault", `${faults.map((fault) => `${words(fault.kind)} costs ${time(fault.pause_ns)} of pauses`).join(". ")}.`];
  return <p className={`audit-result ${tone}`}><span className="badge">Audit{faults.length > 0 && `: ${counted(faults.length, "fault")}`}</span> {text}</p>;
}

export function AuditFindings({ trace: { audit } }: { trace: TraceOverview }) {
  return audit && (
    <>
      {audit.findings.map((finding, place) => <FindingCard key={place} finding={finding} />)}
      <Note>
        The audit compared {count(audit.safety.checked)} references across collections, and
        found {audit.safety.violations === 0 ? "no violation" : counted(audit.safety.violations, "violation")} of Java's rules.
      </Note>
    </>
  );
}
