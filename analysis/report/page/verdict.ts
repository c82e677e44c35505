// The top of the page: the verdict, each leak with its holders' paths, and what was ruled out.
import { sizeAxis, timeAxis } from "./axes";
import { Chart, sparkline } from "./chart";
import { collectionOf, data, Leak, NoLeak, Route, Step } from "./data";
import { card, Child, code, figures, h, note } from "./dom";
import { capital, count, counted, percent, rate, size, time, withoutPackage } from "./format";
import { drawPath, Link } from "./path";
import { nameColumn, numberColumn, Table, textColumn } from "./table";

const { leaks, info } = data;

function headline(): Child {
  if (leaks.verdict !== "leak") return capital(leaks.summary);
  const worst = leaks.findings[0];
  return [code(withoutPackage(worst.class)), ` grows by ${rate(worst.growth_bytes_per_s)}`,
    leaks.finding_count > 1 && `, and ${counted(leaks.finding_count - 1, "more leak")}`];
}

function linkFor(step: Step, route: Route): Link {
  const details = [step.structure, step.repeats > 1 && `${count(step.repeats)} times`, step.strength !== "strong" && `${step.strength} reference`];
  return { via: step.step, detail: details.filter(Boolean).join(" · "), to: step.class, id: step.id, blamed: step.step === route.label };
}

function holderPath(route: Route, leak: Leak) {
  const root = route.skipped > 0 ? `a root, and ${counted(route.skipped, "step")} from it` : "GC root";
  return h("div", {}, drawPath(root, route.steps.map((step) => linkFor(step, route)), "must let go"),
    leak.holders.length > 1 && note(`Cutting this one alone frees ${size(route.freed_alone.bytes)}.`));
}

const lines = (frames: string[]): Child => frames.map((frame) => h("div", { title: frame }, code(withoutPackage(frame))));

function growthChart(leak: Leak) {
  const points = leak.points;
  return new Chart({ label: `What the holder of ${leak.class} keeps, over time`, height: 190, x: timeAxis, y: sizeAxis }).show({
    series: [{ name: "", colour: "var(--leak-wash)", mark: "area", points }, { name: "", colour: "var(--leak)", mark: "dots", points }],
    stops: points.map(([x, bytes]) => ({ x, title: `At ${time(x)}`, rows: () => [["Held", size(bytes)]] })),
    xSpan: [0, info.duration_ns],
  }).element;
}

function leakCard(leak: Leak, place: number) {
  const who = leak.holders.length === 1 ? "Letting go" : `Cutting ${leak.holders.length === 2 ? "both" : "all " + leak.holders.length} holders`;
  const isWatched = leak.text !== undefined;
  return h("details", { class: `card finding ${isWatched ? "inconclusive" : "leak"}`, open: isWatched ? undefined : "" },
    h("summary", {}, h("h3", {}, h("span", { class: "badge" }, isWatched ? "Watch" : `Leak ${place + 1}`), code(isWatched ? leak.holders[0] : leak.class),
      isWatched && h("small", {}, `grows by ${rate(leak.growth_bytes_per_s)} · ${leak.text}`))),
    h("p", {}, `${counted(leak.objects, "object")} at ${leak.to}, growing by ${rate(leak.growth_bytes_per_s)} since `,
      `${leak.from}; ${leak.manner}. `, h("b", {}, `${who} frees ${size(leak.bytes)}.`),
      [leak.outlook, ...leak.remarks].map((text) => text !== "" && ` ${capital(text)}.`)),
    note(`Evidence: ${leak.evidence_text}.`),
    h("div", { class: "beside" },
      h("div", { class: "paths" }, leak.routes.map((route) => holderPath(route, leak))),
      h("div", {}, h("h4", {}, "Kept by ", code(withoutPackage(leak.routes[0].label))), growthChart(leak), h("h4", {}, "Allocated at"),
        leak.sites.length > 0 ? lines(leak.sites.slice(0, 3))
          : note("None of them was sampled. Record with ", code("--sites all"), " to see the line."),
        leak.inserted_at.length > 0 && [h("h4", {}, "Inserted at"), lines(leak.inserted_at)])),
    leak.holders.length > leak.routes.length && note(`${counted(leak.holders.length - leak.routes.length, "more holder")}: see `, code("heapreel leaks"), "."));
}

function holderTable(title: string, rows: NoLeak[], why: string, amount: string): Child {
  const colourOf = (row: NoLeak) => (grows(row) ? "var(--warning)" : undefined);
  return rows.length > 0 && card(h("h3", {}, title),
    new Table<NoLeak>(title, amount, true, 5).show([
      nameColumn("Holder", (row) => row.holder ?? "(garbage)"),
      textColumn(why, (row) => row.text),
      numberColumn(amount, (row) => row.bytes, (bytes, row) => [sparkline(row.points, colourOf(row)), h("span", { class: "aligned" }, size(bytes))]),
    ], rows).element);
}

const grows = (row: NoLeak): boolean => row.grew_steadily || row.reason === "undecided" || row.reason === "slowing";

export const ruledOut = (): Child =>
  [holderTable("Still growing", leaks.ruled_out.filter(grows), "Why no finding", "At most"),
    holderTable("Not leaks", leaks.ruled_out.filter((row) => !grows(row)), "Why not", "At most")];

export function verdict(): Child {
  const last = data.examined[data.examined.length - 1];
  const faults = data.audit?.findings.filter((finding) => finding.is_fault).length ?? 0;
  return [
    h("div", { class: `banner ${leaks.verdict}` },
      h("h1", {}, h("span", { class: "badge" }, leaks.verdict), h("span", {}, headline())),
      leaks.verdict === "leak" && leaks.out_of_memory !== null && h("p", {}, `${capital(leaks.summary)}.`),
      leaks.findings.slice(0, 1).map((worst) => Boolean(worst.seconds_to_full) && h("p", {}, `${capital(worst.outlook)}.`)),
      leaks.advice !== null && h("p", {}, `Next: ${leaks.advice}`),
      faults > 0 && h("p", {}, `The audit of the collector has ${counted(faults, "finding")}, below.`),
      figures(["JVM", `JDK ${info.jdk}, ${info.collector}`], ["Recorded", time(info.duration_ns)], ["Collections", count(info.collections)],
        ["In the collector's pauses", percent(info.collector_pauses_ns / info.duration_ns)], ["Allocated", size(collectionOf(last).allocated_so_far)],
        ["Reachable at the end", size(last.after.tree[0][4])])),
    data.caveats.map(({ text }) => h("p", { class: "caveat" }, `${text.startsWith(data.name) ? text : capital(text)}.`)),
    leaks.findings.map(leakCard),
    leaks.finding_count > leaks.findings.length && note(`These are the ${leaks.findings.length} fastest. `, code("heapreel leaks -n 0"), " has all."),
    leaks.watch.map(leakCard),
  ];
}
