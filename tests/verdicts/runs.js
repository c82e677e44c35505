// Runs one server under one load, and records it or takes its class histograms.
import { execFile, execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import net from "node:net";
import os from "node:os";
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { host, servers } from "./servers.js";

const root = fileURLToPath(new URL("../..", import.meta.url));
const sources = `${root}datasets/servers`;
export const build = process.env.HEAPREEL_BUILD ?? `${root}build`;
export const program = `${build}/bin/heapreel`;
export const execute = promisify(execFile);

const thriftyJvm = ["-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC"];
/** How long a server may take to start or to stop, and heapreel to answer, on a busy machine. */
const patienceSeconds = 180;

/** The oldest and the newest of HEAPREEL_TEST_JDKS, or twice the JDK of `javac`. */
function twoJdks() {
  const ofJavac = () => path.resolve(fs.realpathSync(execFileSync("which", ["javac"], { encoding: "utf8" }).trim()), "../..");
  const homes = (process.env.HEAPREEL_TEST_JDKS || ofJavac()).split(":");
  return [homes[0], homes.at(-1)].map((home) => ({ home, major: fs.readFileSync(`${home}/release`, "utf8").match(/JAVA_VERSION="(\d+)/)[1] }));
}

/**
 * Each scenario from the start on one JDK, and attached on the other. A server's next scenario swaps the JDKs, so each server
 * is seen healthy and leaking in all four ways.
 */
export function allRuns() {
  const jdks = twoJdks();
  return Object.keys(servers).flatMap((server) =>
    Object.entries(JSON.parse(fs.readFileSync(`${sources}/${server}/expected.json`))).flatMap(([scenario, expected], turn) =>
      ["start", "attach"].map((mode, index) => {
        const jdk = jdks[(turn + index) % 2];
        return { name: `${server}-${scenario}-${mode}-${jdk.major}`, server, scenario, mode, jdk, expected };
      }),
    ),
  );
}

const scratch = fs.mkdtempSync(`${os.tmpdir()}/heapreel-verdicts-`);
const running = new Set();
process.on("exit", () => {
  running.forEach(kill);
  fs.rmSync(scratch, { recursive: true, force: true, maxRetries: 3 });
});
for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(signal, () => process.exit(128 + os.constants.signals[signal]));

/** Starts a program in a process group of its own, and keeps the end of what it prints in `output`. */
function start([file, ...words], options) {
  const child = spawn(file, words, { ...options, detached: true, stdio: ["ignore", "pipe", "pipe"] });
  child.output = "";
  for (const stream of [child.stdout, child.stderr]) stream.on("data", (text) => (child.output = (child.output + text).slice(-4000)));
  child.on("error", (error) => (child.output += error.message));
  child.on("close", () => running.delete(child));
  running.add(child);
  return child;
}

function kill(child) {
  try {
    if (running.has(child)) process.kill(-child.pid, "SIGKILL");
  } catch (error) {
    if (error.code !== "ESRCH") throw error;
  }
}

function expectRunning(child, role) {
  if (!running.has(child)) throw new Error(`the ${role} ended early:\n${child.output}`);
}

export async function waitUntil(condition, what, seconds = patienceSeconds) {
  for (const deadline = Date.now() + seconds * 1000; !(await condition()); await sleep(200)) {
    if (Date.now() > deadline) throw new Error(`gave up waiting for ${what}`);
  }
}

const givenPorts = new Set();

async function freePort() {
  const listener = net.createServer().listen(0, host);
  await once(listener, "listening");
  const { port } = listener.address();
  await once(listener.close(), "close");
  if (givenPorts.has(port)) return freePort();
  givenPorts.add(port);
  return port;
}

/** The addresses at which a process group listens. Asking the kernel leaves the server undisturbed. */
async function listenersOf(child) {
  const [members, sockets] = await Promise.all([
    execute("pgrep", ["-g", String(child.pid)]).catch(() => ({ stdout: "" })),
    execute("ss", ["--listening", "--tcp", "--numeric", "--processes", "--no-header"]),
  ]);
  const pids = members.stdout.split("\n");
  return sockets.stdout.split("\n").filter((line) => pids.includes(line.match(/pid=(\d+)/)?.[1])).map((line) => line.split(/\s+/)[3]);
}

const compiled = {};

async function compile(server) {
  const classes = `${scratch}/${server}-classes`;
  const options = ["--release", "17", "-proc:none", "-cp", servers[server].classPath.join(":"), "-sourcepath", sources, "-d", classes];
  const files = fs.readdirSync(`${sources}/${server}`).filter((file) => file.endsWith(".java"));
  await execute(`${twoJdks()[0].home}/bin/javac`, [...thriftyJvm.map((flag) => `-J${flag}`), ...options, ...files], { cwd: `${sources}/${server}` });
  return classes;
}

/** Starts the run's server behind the words of `launcher`, then its load, and calls `work(server, keepLoading)` while both run. */
export async function underLoad(run, launcher, loadSeconds, work) {
  const classes = await (compiled[run.server] ??= compile(run.server));
  const folder = fs.mkdtempSync(`${scratch}/${run.name}-`);
  const port = await freePort();
  const { java, script, environment } = servers[run.server].prepare({ folder, port, sparePort: await freePort(), classes });
  const env = { ...process.env, ...environment, JAVA_HOME: run.jdk.home };
  const server = start([...launcher, ...(script ?? [`${run.jdk.home}/bin/java`, ...java])], { cwd: folder, env });
  let load;
  try {
    await waitUntil(async () => {
      await sleep(800);
      expectRunning(server, "server");
      return (await listenersOf(server)).some((address) => address.endsWith(`:${port}`));
    }, "the server's port");
    const classPath = [classes, ...servers[run.server].classPath].join(":");
    const limit = String(Math.ceil(loadSeconds) + 3 * patienceSeconds);
    load = start([`${twoJdks()[0].home}/bin/java`, ...thriftyJvm, "-Xmx128m", `-Dflatout=${run.flatOut ?? false}`, "-cp", classPath, "Client", run.scenario, String(port), limit]);
    let secondsOfWork = 0;
    load.stdout.on("data", (dots) => (secondsOfWork += dots.length));
    await waitUntil(() => secondsOfWork > 0 || expectRunning(load, "load"), "the first reply");
    const exposed = (await listenersOf(server)).filter((address) => !address.includes(host));
    if (exposed.length > 0) throw new Error(`the server listens outside loopback, at ${exposed}`);
    const keepLoading = async (seconds) => {
      // A busy machine gets longer, so that each run sees the same work. A server that stalls fails the run.
      const goal = secondsOfWork + seconds;
      const isDone = () => {
        expectRunning(server, "server");
        expectRunning(load, "load");
        return secondsOfWork >= goal;
      };
      await waitUntil(isDone, "the load's requests", seconds + patienceSeconds);
    };
    return await work(server, keepLoading);
  } finally {
    [load, server].forEach(kill);
  }
}

async function stop(recorder, signal) {
  expectRunning(recorder, "recorder");
  recorder.kill(signal);
  await waitUntil(() => !running.has(recorder), "the end of the recording");
}

/**
 * Records `seconds` of load to `trace`. The load still runs when the recording ends, since a client that leaves takes its
 * watches and connections with it. From the start, the trace also has the server's start-up and shutdown.
 */
export async function record(run, trace, seconds) {
  const options = ["--force", "-o", trace, "--observe-every", run.mode === "start" ? "auto" : "2s"];
  if (run.mode === "start") {
    return underLoad(run, [program, "record", ...options, "--"], seconds, async (server, keepLoading) => {
      await keepLoading(seconds);
      await stop(server, "SIGTERM");
    });
  }
  return underLoad(run, [], seconds * 1.25, async (server, keepLoading) => {
    await keepLoading(seconds / 4);
    const recorder = start([program, "attach", String(server.pid), ...options]);
    await keepLoading(seconds);
    await stop(recorder, "SIGINT");
    if (recorder.exitCode !== 0) throw new Error(`attach failed:\n${recorder.output}`);
  });
}

/** As `record`, but `leaks --pid` chooses when to observe, and stops as soon as its verdict settles. */
export function recordUntilSettled(run, trace, seconds) {
  fs.rmSync(trace, { force: true });
  return underLoad(run, [], seconds * 1.25, async (server, keepLoading) => {
    await keepLoading(seconds / 4);
    const watcher = start([program, "leaks", "--pid", String(server.pid), "--trace", trace, "--duration", `${seconds}s`]);
    await waitUntil(() => !running.has(watcher), "the verdict", seconds + patienceSeconds);
    if (watcher.exitCode !== 0) throw new Error(`leaks --pid failed:\n${watcher.output}`);
    await keepLoading(1);
  });
}

/** The JVM's own counts of live objects after each third of the load, without heapreel: three of `{class: {objects, bytes}}`. */
export function histograms(run, seconds) {
  return underLoad(run, [], seconds, async (server, keepLoading) => {
    const taken = [];
    while (taken.length < 3) {
      await keepLoading(seconds / 3);
      const { stdout } = await execute("jattach", [String(server.pid), "jcmd", "GC.class_histogram"], { maxBuffer: 1 << 26 });
      const rows = [...stdout.matchAll(/^ *\d+: +(\d+) +(\d+) +(\S+)/gm)];
      taken.push(Object.fromEntries(rows.map(([, objects, bytes, name]) => [name, { objects: Number(objects), bytes: Number(bytes) }])));
    }
    return taken;
  });
}
