// The same servers and loads, judged from heap dumps alone.
import fs from "node:fs";
import { execute, program, underLoad, waitUntil } from "./runs.js";

/** Small, so that the slowest leak fills it in a few minutes once its load runs flat out. */
const smallHeap = "24m";
const longestFillSeconds = 600;

async function leaksIn(dumps) {
  const { stdout } = await execute(program, ["leaks", ...dumps, "--format", "json"], { maxBuffer: 1 << 28 });
  return JSON.parse(stdout);
}

/** Runs a leaking load until the server has written the dump of its OutOfMemoryError. Its suspects count as findings. */
export async function judgeOutOfMemory(run, folder) {
  const dump = `${folder}/${run.name}.hprof`;
  if (!fs.existsSync(dump)) {
    // Unlike JAVA_TOOL_OPTIONS, this variable overrides a server's own -Xmx.
    const launcher = ["env", `_JAVA_OPTIONS=-Xmx${smallHeap} -Xms${smallHeap} -XX:+HeapDumpOnOutOfMemoryError -XX:HeapDumpPath=${dump}`];
    const isDumped = (server) => server.output.includes("Heap dump file created");
    await underLoad({ ...run, flatOut: true }, launcher, 10 * longestFillSeconds, (server) =>
      waitUntil(() => isDumped(server), "an OutOfMemoryError", longestFillSeconds),
    );
  }
  return { verdict: "leak", findings: (await leaksIn([dump])).suspects };
}

/** Takes a dump after each third of the load. */
export async function judgeThreeDumps(run, folder, seconds) {
  const dumps = [1, 2, 3].map((number) => `${folder}/${run.name}-${number}.hprof`);
  if (!dumps.every((dump) => fs.existsSync(dump))) {
    await underLoad(run, [], seconds, async (server, keepLoading) => {
      for (const dump of dumps) {
        await keepLoading(seconds / 3);
        fs.rmSync(dump, { force: true });
        await execute("jattach", [String(server.pid), "dumpheap", dump]);
      }
    });
  }
  return leaksIn(dumps);
}
