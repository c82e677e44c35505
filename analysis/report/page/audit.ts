// The audit's findings: faults in full, and the run's busiest stretches folded up.
import { data, Finding } from "./data";
import { Child, code, h, note } from "./dom";
import { capital, count, counted, size, time, withoutPackage } from "./format";
import { drawPath } from "./path";

function bars(title: string, names: string[], sizes: number[]): Child {
  const most = Math.max(1, ...sizes);
  return names.length > 0 && h("div", {}, h("h4", {}, title), h("ul", { class: "bars" }, names.map((name, place) =>
    h("li", { style: `--share:${(100 * sizes[place]) / most}%` }, h("code", { title: name }, withoutPackage(name)), h("span", {}, size(sizes[place]))))));
}

/** Only where a dead object holds others is there a path: the other findings are about objects that nothing holds. */
function deadPath(finding: Finding): Child {
  const kept = finding.classes.slice(0, 3).join(", ");
  return finding.field !== null && drawPath("No root leads here", [
    { via: "dead, but not collected", detail: "", to: finding.dead_class ?? "", id: finding.dead_object ?? 0, blamed: false },
    { via: finding.field, detail: `keeps ${size(finding.bytes)}`, to: kept, id: 0, blamed: true }], "never cleared");
}

function findingCard(finding: Finding) {
  const { first, last } = finding;
  const title = capital(finding.kind.replace(/_/g, " ").replace(/\bgc\b/, "GC"));
  return h("details", { class: `card finding ${finding.is_fault ? "fault" : "remark"}`, open: finding.is_fault ? "" : undefined },
    h("summary", {}, h("h3", {}, h("span", { class: "badge" }, finding.is_fault ? "Audit" : "Note"), title,
      h("small", {}, `${size(finding.bytes)} · ${time(finding.pause_ns)} of pauses · `,
        first === last ? `collection ${first}` : `collections ${first} to ${last}`))),
    h("p", {}, finding.evidence, " ", h("b", {}, finding.advice)),
    h("div", { class: "beside" }, deadPath(finding), bars("Classes", finding.classes, finding.class_bytes),
      bars("Allocated at (estimated)", finding.sites, finding.site_bytes)));
}

export function auditFindings(): Child {
  const { audit } = data;
  if (!audit) return note("This report was made with ", code("--quick"), ", so it has no audit of the collector.");
  const faults = audit.findings.filter((finding) => finding.is_fault);
  return [audit.findings.map(findingCard),
    note(faults.length === 0 && "The audit found no fault in the collector's work. ",
      `${faults.length === 0 ? "It" : "The audit"} compared ${count(audit.safety.checked)} references across collections, and found `,
      `${audit.safety.violations === 0 ? "no violation" : counted(audit.safety.violations, "violation")} of Java's rules.`)];
}
