// `./dev verdicts`: records real servers, healthy and leaking, and prints how often `heapreel leaks` is right.
import fs from "node:fs";
import path from "node:path";
import { parseArgs } from "node:util";
import { judgeOutOfMemory, judgeThreeDumps } from "./dumps.js";
import { allRuns, build, execute, histograms, program, record, recordUntilSettled } from "./runs.js";
import { meetsGoal, score, steadilyGrowing } from "./score.js";

const usage = `usage: ./dev verdicts [OPTION...] [PATTERN...]

Records and judges the runs whose names match a pattern, such as tomcat or 'h2.*attach'; all of them without one.

  --stored        judge the stored traces again, and run no server
  --settle        attach with leaks --pid, which stops once its verdict settles, or after --seconds
  --histograms    check the known answers with the JVM's class histograms, without heapreel
  --dumps         judge three heap dumps of each load, in place of a trace; dumps that are stored are used again
  --out-of-memory run each leak flat out in a small heap, and judge the dump of its OutOfMemoryError
  --list          print the runs' names
  --folder PATH   where the traces are stored (build/verdicts)
  --seconds N     how long each load is recorded (45)
  --jobs N        how many servers run at once (4)`;

/** Calls `work` for each item, `jobs` at a time, and returns the results in the items' order. */
async function inParallel(items, jobs, work) {
  const results = [];
  const pending = items.entries();
  const worker = async () => {
    for (const [index, item] of pending) results[index] = await work(item);
  };
  await Promise.all(Array.from({ length: jobs }, worker));
  return results;
}

function printTable(rows) {
  const widths = rows[0].map((_, column) => Math.max(...rows.map((row) => String(row[column]).length)));
  for (const row of rows) console.log(row.map((cell, column) => String(cell).padEnd(widths[column])).join("  ").trimEnd());
}

/** Stores NAME.reel, and its known answer as NAME.json. Returns false, and says why, if the run failed. */
async function store(run, folder, seconds, settle) {
  const stem = `${folder}/${run.name}`;
  fs.rmSync(`${stem}.json`, { force: true });
  try {
    await (settle && run.mode === "attach" ? recordUntilSettled : record)(run, `${stem}.reel`, seconds);
  } catch (error) {
    console.error(`${run.name} failed: ${error.message}`);
    return false;
  }
  fs.writeFileSync(`${stem}.json`, JSON.stringify({ verdict: run.expected.leak ? "leak" : "clean", ...run.expected }, null, 2));
  console.error(`recorded ${run.name}`);
  return true;
}

const truthOf = ({ leak, slow }) => (slow ? "leaking slowly" : leak ? "leaking" : "healthy");

async function judge(folder, name) {
  const expected = JSON.parse(fs.readFileSync(`${folder}/${name}.json`));
  const { stdout } = await execute(program, ["leaks", `${folder}/${name}.reel`, "--format", "json"], { maxBuffer: 1 << 28 });
  const report = JSON.parse(stdout);
  return { name, expected, report, ...score(expected, report) };
}

function printScores(scores) {
  const yesOrNo = (value) => (value === undefined ? "" : value ? "yes" : "NO");
  printTable([
    ["run", "truth", "outcome", "first", "at most two", "findings", "first finding"],
    ...scores.map(({ name, expected, report, outcome, first, concise }) => [
      name, truthOf(expected), outcome === "wrong" ? "WRONG" : outcome, yesOrNo(first), yesOrNo(concise),
      report.findings.length, (report.findings[0] ?? (expected.slow && report.watch?.[0]))?.holders?.[0] ?? "",
    ]),
  ]);
  const totals = (label, group) => [
    label, group.length,
    ...["right", "wrong", "inconclusive"].map((outcome) => group.filter((each) => each.outcome === outcome).length),
    ...["first", "concise"].map((key) => (label === "healthy" ? "" : group.filter((each) => each[key]).length)),
  ];
  console.log();
  printTable([
    ["", "runs", "right", "wrong", "inconclusive", "first", "at most two"],
    ...["healthy", "leaking", "leaking slowly"].map((truth) => totals(truth, scores.filter((each) => truthOf(each.expected) === truth))),
  ]);
}

/** A leak's class must grow steadily. What grows in a healthy run is listed: it should all be bounded by design. */
async function confirm(run, seconds) {
  const taken = await histograms(run, seconds);
  const growing = steadilyGrowing(taken);
  const shown = run.expected.leak ? growing.filter(({ name }) => name === run.expected.leaked_class) : growing.slice(0, 8);
  const live = taken.map((each) => Math.round(Object.values(each).reduce((sum, { bytes }) => sum + bytes, 0) / 1024));
  const confirmed = !run.expected.leak || shown.length > 0;
  console.log(`${run.server}-${run.scenario}: ${live.join(", ")} KiB live${confirmed ? "" : `; ${run.expected.leaked_class} DOES NOT GROW`}`);
  for (const { name, counts } of shown) console.log(`    ${counts.join(", ")} ${name}`);
  return confirmed;
}

function positive(name, text) {
  if (!/^[1-9]\d*$/.test(text)) throw new Error(`--${name} takes a whole number above 0, not '${text}'`);
  return Number(text);
}

async function main() {
  const flag = { type: "boolean" };
  const text = (value) => ({ type: "string", default: value });
  const { values, positionals } = parseArgs({
    allowPositionals: true,
    options: {
      help: flag, stored: flag, settle: flag, histograms: flag, dumps: flag, "out-of-memory": flag, list: flag,
      folder: text(`${build}/verdicts`), seconds: text("45"), jobs: text("4"),
    },
  });
  if (values.help) {
    console.log(usage);
    return true;
  }
  const [folder, seconds, jobs] = [path.resolve(values.folder), positive("seconds", values.seconds), positive("jobs", values.jobs)];
  const storedRuns = () => fs.readdirSync(folder).filter((file) => file.endsWith(".json")).map((file) => ({ name: path.parse(file).name }));
  const matches = ({ name }) => positionals.length === 0 || positionals.some((pattern) => new RegExp(pattern).test(name));
  let runs = (values.stored ? storedRuns() : allRuns()).filter(matches);
  if (runs.length === 0) throw new Error(values.stored ? `no trace in ${folder} matches` : "no run matches: --list names them");
  if (values.list) {
    for (const { name } of runs) console.log(name);
    return true;
  }
  const oneOfEach = runs.filter((run) => run === runs.find(({ expected }) => expected === run.expected));
  if (values.histograms) return (await inParallel(oneOfEach, jobs, (run) => confirm(run, seconds))).every(Boolean);
  fs.mkdirSync(folder, { recursive: true });
  if (values.dumps || values["out-of-memory"]) {
    const scores = await inParallel(oneOfEach.filter((run) => values.dumps || run.expected.leak), jobs, async (run) => {
      const report = await (values.dumps ? judgeThreeDumps : judgeOutOfMemory)(run, folder, seconds);
      return { ...run, report, ...score(run.expected, report) };
    });
    printScores(scores);
    return scores.every((each) => each.outcome === "right");
  }
  const stored = await inParallel(runs, jobs, (run) => values.stored || store(run, folder, seconds, values.settle));
  runs = runs.filter((_, index) => stored[index]);
  const scores = await inParallel(runs, 2, ({ name }) => judge(folder, name));
  printScores(scores);
  return stored.every(Boolean) && meetsGoal(scores);
}

try {
  process.exit((await main()) ? 0 : 1);
} catch (error) {
  console.error(`verdicts: ${error.message}`);
  process.exit(2);
}
