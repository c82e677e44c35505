// Records each workload in a young generation that is too small, follows the advice of `audit`, and prints the
// predicted pauses beside those of real runs without the agent. docs/audit.md has the table.
import { execFileSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

const rounds = 3;
/** With their scales. The audit finds nothing to advise for `xalan` and `lucene`. */
const workloads = { h2: "0.4", fop: "1", ecj: "1", sunflow: "0.4" };
const runs = Object.entries(workloads).flatMap((each) => ["Serial", "Parallel", "G1"].map((collector) => [...each, collector]));
const folder = mkdtempSync(join(tmpdir(), "heapreel-advice-"));
const trace = join(folder, "run.reel");
const log = join(folder, "gc.log");

const run = (program, ...words) => execFileSync(program, words, { encoding: "utf8", stdio: "pipe" });
const ask = (...words) => JSON.parse(run("build/bin/heapreel", ...words, "--format", "json"));
const median = (values) => values.toSorted((left, right) => left - right)[values.length >> 1];
const ms = (ns) => Math.round(ns / 1e6);

/** The medians of the pauses in the JVM's own log. */
function reallyWith(javaArguments) {
  const results = Array.from({ length: rounds }, () => {
    run("java", `-Xlog:gc:file=${log}`, ...javaArguments);
    const pauses = readFileSync(log, "utf8").matchAll(/Pause (?:Young|Full).* ([\d.]+)ms/g);
    return Array.from(pauses, (found) => Number(found[1]));
  });
  const of = (figure) => Math.round(median(results.map(figure)));
  return {
    count: of((pauses) => pauses.length),
    total: of((pauses) => pauses.reduce((sum, pause) => sum + pause, 0)),
    worst: of((pauses) => Math.max(0, ...pauses)),
  };
}

function predictedWith(flags) {
  const options = { "-Xmn": "--young", "-Xms": "--heap", "-XX:MaxGCPauseMillis=": "--pause-goal" };
  const words = Object.entries(options).flatMap(([flag, option]) =>
    flags.filter((each) => each.startsWith(flag)).flatMap((each) => [option, each.slice(flag.length)]),
  );
  if (!words.includes("--young") && !words.includes("--pause-goal")) words.push("--pause-goal", "200");
  return ask("simulate", trace, ...words).predictions[0];
}

console.log("| Workload | Advice | Collections | Total pause, ms | Worst pause, ms |\n|---|---|---|---|---|");
for (const [name, scale, collector] of runs) {
  const base = [`-XX:+Use${collector}GC`, "-Xms512m", "-Xmx512m", "-XX:MetaspaceSize=256m", "-Dthreads=1"];
  const program = [`@build/datasets/workloads/${name}.args`, scale];
  run("build/bin/heapreel", "record", "-o", trace, "--force", "--", "java", ...base, "-Xmn16m", ...program);
  const advice = ask("audit", trace).findings.map((finding) => /Try (.*?): /.exec(finding.advice)?.[1]).find(Boolean);
  if (!advice) {
    console.log(`| \`${name}\`, ${collector} | None |`);
    continue;
  }
  const flags = advice.replace(" in place of -Xmn", "").split(" ");
  const before = reallyWith([...base, "-Xmn16m", ...program]);
  const after = reallyWith([...base, ...flags, ...program]);
  const predicted = predictedWith(flags);
  const cell = (key, figure) => `${before[key]} to ${after[key]}; predicted ${figure}`;
  const cells = [
    cell("count", predicted.collections),
    cell("total", ms(predicted.total_pause_ns)),
    cell("worst", ms(predicted.worst_pause_ns)),
  ];
  console.log(`| \`${name}\`, ${collector} | \`${flags.join(" ")}\` | ${cells.join(" | ")} |`);
}
rmSync(folder, { recursive: true });
