#!/usr/bin/env node
// Records Shop.java, and stores the trace with the program's truth and with heapreel's answers. See README.md.
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { fileURLToPath } from "node:url";

const here = path.dirname(fileURLToPath(import.meta.url));
const checkout = path.resolve(here, "../..");
const heapreel = path.resolve(process.env.HEAPREEL_BUILD ?? `${checkout}/build`, "bin/heapreel");

/** Asked of every trace, besides what the program asks. */
const usualQuestions = [
  "info run.reel",
  "gcs run.reel",
  "verify run.reel",
  "heap run.reel --at after:3 --by space,kind",
  "heap run.reel --by class --reachable -n 8",
  "heap run.reel --by site -n 4",
  "heap run.reel --by age",
  "objects run.reel --class Shop$Order -n 2",
  "diff run.reel after:3 last --by class -n 5",
  "top run.reel -n 3",
].map((line) => line.split(" "));

/** A caveat's wording may change, so only its kind is kept. */
function ask(folder, command) {
  const output = execFileSync(heapreel, [...command, "--format", "json", "--no-cache"], { cwd: folder, stdio: "pipe" });
  return JSON.parse(output, (key, value) => (key === "caveats" ? value.map(({ kind }) => ({ kind })) : value));
}

/** The JVM keeps its environment, its user and the kernel's version in strings, so it gets none of them. */
function record(folder, recordOptions, jvmFlags) {
  const jdk = process.env.JAVA_HOME ? `${process.env.JAVA_HOME}/bin/` : "";
  execFileSync(`${jdk}javac`, ["--release", "17", "-d", folder, `${here}/Shop.java`], { stdio: "inherit" });
  const anonymous = ["-Duser.home=?", "-Duser.name=?", "-Dos.version=0"];
  const java = [`${jdk}java`, "-Xms64m", "-Xmx64m", ...anonymous, ...jvmFlags];
  const hasValues = recordOptions.some((option) => option.startsWith("--values"));
  const program = ["Shop", "truth.jsonl", ...(hasValues ? ["values"] : [])];
  execFileSync(heapreel, ["record", "-o", "run.reel", ...recordOptions, "--", ...java, ...program], {
    cwd: folder,
    env: { PATH: "/usr/bin:/bin" },
    stdio: "inherit",
  });
}

/** Throws if a string of any state names the home, the checkout, the host or its kernel. */
function refusePrivateText(folder) {
  if (!ask(folder, ["info", "run.reel"]).holds_values) return;
  const names = [os.homedir(), checkout, path.dirname(heapreel), os.hostname(), os.release()];
  const secrets = names.filter((text) => text.length > 2);
  const strings = "SELECT DISTINCT text(id) AS text FROM objects WHERE class = 'java.lang.String' AND text NOT NULL";
  for (const { index } of ask(folder, ["gcs", "run.reel"])) {
    for (const { text } of ask(folder, ["sql", "run.reel", strings, "--at", `after:${index}`])) {
      if (secrets.some((secret) => text.includes(secret))) throw new Error(`the trace holds the text "${text}"`);
    }
  }
}

function addTrace(stem, recordOptions, jvmFlags) {
  if (fs.existsSync(`${stem}.reel`)) throw new Error(`${stem}.reel exists, and a stored trace is never replaced`);
  const folder = fs.mkdtempSync("/tmp/shop-");
  try {
    record(folder, recordOptions, jvmFlags);
    refusePrivateText(folder);
    const truth = fs.readFileSync(`${folder}/truth.jsonl`, "utf8");
    const questions = [...usualQuestions, ...truth.trim().split("\n").map((line) => JSON.parse(line).command)];
    const answers = questions.map((command) => JSON.stringify({ command, answer: ask(folder, command) }) + "\n");
    fs.writeFileSync(`${stem}.jsonl`, answers.join(""));
    fs.writeFileSync(`${stem}.truth.jsonl`, truth);
    fs.copyFileSync(`${folder}/run.reel`, `${stem}.reel`);
  } finally {
    fs.rmSync(folder, { recursive: true });
  }
}

const [stem, ...words] = process.argv.slice(2);
const dashes = words.indexOf("--");
if (dashes < 0) {
  console.error("usage: add_trace.mjs FOLDER/NAME [RECORD OPTION...] -- [JVM FLAG...]");
  process.exit(2);
}
addTrace(stem, words.slice(0, dashes), words.slice(dashes + 1));
