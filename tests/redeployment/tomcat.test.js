// Debian's Tomcat under a bounded load, redeployed again and again: attach, record, ask for the verdict, open the report.
import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import { after, test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { ask, build, cleanUp, clickThrough, folder, heapreel, report, visit } from "../report/harness.js";

after(cleanUp);

const home = "/usr/share/tomcat10";
const redeployments = 16;
const requestsEach = 15;

/** Resolves with the first match of `pattern` in what the process writes to its standard error. */
function saying(child, pattern) {
  return new Promise((resolve, reject) => {
    let text = "";
    child.stderr.on("data", (more) => pattern.test((text += more)) && resolve(text.match(pattern)));
    child.on("exit", () => reject(new Error(text)));
  });
}

function prepare(base) {
  for (const name of ["conf", "webapps", "temp"]) fs.mkdirSync(`${base}/${name}`, { recursive: true });
  fs.copyFileSync("server.xml", `${base}/conf/server.xml`);
  execFileSync("javac", ["-cp", `${home}/lib/servlet-api.jar`, "-d", `${base}/shop/WEB-INF/classes`, "Shop.java"]);
  execFileSync("jar", ["cf", `${base}/webapps/shop.war`, "-C", `${base}/shop`, "."]);
}

/** Which deployment answered; null while there is none. */
async function request(port) {
  const response = await fetch(`http://127.0.0.1:${port}/shop/`);
  await response.text();
  return response.headers.get("deployment");
}

async function redeployUnderLoad(base, port) {
  for (let round = 1; round <= redeployments; ++round) {
    const old = await request(port);
    for (let count = 0; count < requestsEach; ++count) assert.equal(await request(port), old);
    fs.utimesSync(`${base}/webapps/shop.war`, 1e9 + round, 1e9 + round);
    while ([old, null].includes(await request(port))) await sleep(100);
  }
}

/** Returns the trace's name. */
async function recordTomcat(name, options) {
  const base = `${folder}/${name}`;
  prepare(base);
  const tomcat = spawn(`${home}/bin/catalina.sh`, ["run"], {
    env: { ...process.env, CATALINA_HOME: home, CATALINA_BASE: base, CATALINA_OPTS: `-Xmx256m -Xmn16m ${options}` },
    stdio: ["ignore", "ignore", "pipe"],
  });
  try {
    const [, port] = await saying(tomcat, /auto-1-(\d+)[^]*Server startup/);
    const recorder = spawn(`${build}/bin/heapreel`, ["attach", String(tomcat.pid), "-o", `${name}.reel`], { cwd: folder });
    await saying(recorder, /recording/);
    await redeployUnderLoad(base, port);
    recorder.kill("SIGINT");
    assert.deepEqual(await once(recorder, "exit"), [0, null]);
    assert.notEqual(await request(port), null);
  } finally {
    tomcat.kill("SIGKILL");
  }
  heapreel("verify", `${name}.reel`);
  return `${name}.reel`;
}

test("the hook that keeps each deployment is named", async () => {
  const trace = await recordTomcat("leaking", "");
  const { verdict, findings } = ask("leaks", trace);
  assert.equal(verdict, "leak");
  assert.equal(findings[0].holders[0], "java.lang.ApplicationShutdownHooks.hooks");
  // Tomcat replaces its request threads after each redeployment.
  assert.deepEqual(findings.filter((finding) => finding.holders.includes("running threads")), []);
  await visit(report(trace), async (page) => {
    assert.equal(await page.textContent(".leak .blamed .via code"), "static java.lang.ApplicationShutdownHooks.hooks");
    await clickThrough(page);
  });
});

test("the repaired application is not blamed", async () => {
  const { verdict, findings } = ask("leaks", await recordTomcat("repaired", "-Drepaired=true"));
  assert.notEqual(verdict, "inconclusive");
  // Tomcat's own registry of authenticators keeps a kilobyte or two for each deployment.
  assert.deepEqual(findings.filter((finding) => !finding.holders[0].includes("AuthConfigFactoryImpl")), []);
});
