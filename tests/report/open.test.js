// `heapreel open`: what its server refuses, and its page in both browsers, checked against the command line's answers.
import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import http from "node:http";
import { after, test } from "node:test";
import { allRuns, execute, program, underLoad, waitUntil } from "../verdicts/runs.js";
import {
  ask, attempt, browserNames, build, card, caseNamed, choose, cleanUp, click, clickThrough, count, expectSound, folder, goTo, groupCells, menu,
  press, record, report, rowsOf, serve, settled, size, visit,
} from "./harness.js";

after(cleanUp);

const figure = (page, label) => page.locator("dt", { hasText: new RegExp(`^${label}$`) }).locator("+ dd").textContent();
const idInView = async (page) => (await page.textContent("h1")).match(/^Object #(\d+)$/)[1];

record("leak.reel", "-XX:+UseG1GC", ...caseNamed("two_owners"));
const leak = await serve(["leak.reel"]);

/** Sends one request to the server of `leak`. */
async function send(path, { headers, body } = {}) {
  const request = http.request({ host: "127.0.0.1", port: new URL(leak.url).port, path, headers, method: body ? "POST" : "GET" }).end(body);
  const [response] = await once(request, "response");
  let text = "";
  for await (const part of response) text += part;
  return { status: response.statusCode, text };
}

test("it refuses a request without the secret, or with another Host or Origin", async () => {
  const { pathname: secret, host, origin, port } = new URL(leak.url);
  assert.match(leak.url, /^http:\/\/127\.0\.0\.1:\d+\/[0-9a-f]{32}\/$/);
  const wrong = secret.replace(/.\/$/, (end) => (end[0] === "0" ? "1/" : "0/"));
  for (const [path, body] of [["", undefined], ["ask/outline", "{}"]]) {
    for (const headers of [{}, { Origin: origin }, { Host: `localhost:${port}`, Origin: `http://localhost:${port}` }]) {
      assert.equal((await send(secret + path, { headers, body })).status, 200);
    }
    for (const [start, headers] of [["/", {}], [wrong, {}], [`${secret.slice(0, -2)}/`, {}], [secret, { Host: "example.test" }],
      [secret, { Host: `example.test:${port}`, Origin: `http://example.test:${port}` }], [secret, { Host: "127.0.0.1:1" }],
      [secret, { Origin: "http://example.test" }], [secret, { Origin: "null" }], [secret, { Origin: `https://${host}` }]]) {
      const { status, text } = await send(start + path, { headers, body });
      assert.equal(status, 403, `${start}${path} ${JSON.stringify(headers)}`);
      assert.match(text, /^heapreel refuses this request: [^\n]*\n$/);
    }
  }
});

test("it listens on loopback alone, serves no file, and names what is wrong with a question", async () => {
  const { pathname: secret, host, port } = new URL(leak.url);
  const sockets = execFileSync("ss", ["--listening", "--tcp", "--numeric", "--processes"], { encoding: "utf8" }).split("\n");
  assert.deepEqual(sockets.filter((line) => line.includes(`pid=${leak.pid},`)).map((line) => line.split(/\s+/)[3]), [host]);
  for (const path of ["leak.reel", "../leak.reel", `/${folder}/leak.reel`]) assert.deepEqual(await send(secret + path), { status: 404, text: "" });
  for (const [question, body, cause] of [["nothing", "{}", /no question 'nothing'/], ["groups", "[".repeat(100_000), /JSON object of strings/],
    ["groups", '{"by":"colour"}', /cannot group by 'colour'/], ["object", '{"id":"x"}', /whole number/], ["object", '{"id":"1","at":"after:999"}', /999/]]) {
    const { text } = await send(`${secret}ask/${question}`, { body, headers: { "Content-Type": "application/json" } });
    assert.match(JSON.parse(text.trim().split("\n").at(-1)).error, cause);
  }
  for (const [words, status, cause] of [[["leak.reel", "--port", port], 3, /cannot listen on port/], [["leak.reel", "--port", "65536"], 2, /--port/],
    [[], 2, /only one of them/], [["leak.reel", "--duration", "1s"], 2, /only with --pid/], [["missing.reel"], 3, /missing\.reel/]]) {
    const result = attempt("open", ...words);
    assert.equal(result.status, status, result.stderr);
    assert.match(result.stderr, cause);
  }
});

test("it opens the desktop's browser, prints one URL, and ends at Ctrl-C", async () => {
  fs.mkdirSync(`${folder}/bin`);
  fs.writeFileSync(`${folder}/bin/xdg-open`, '#!/bin/sh\necho "$1" >opening && mv opening opened\n', { mode: 0o755 });
  const server = await serve(["leak.reel"], { PATH: `${folder}/bin:${process.env.PATH}`, BROWSER: "any" });
  await waitUntil(() => fs.existsSync(`${folder}/opened`), "the browser");
  assert.equal(fs.readFileSync(`${folder}/opened`, "utf8"), `${server.url}\n`);
  assert.notEqual(new URL(server.url).pathname, new URL(leak.url).pathname);
  assert.deepEqual(await server.stop(), { status: 0, lines: [server.url] });
});

test("groups, the dominator tree and any diff are those of the commands", () => visit(`${leak.url}#/groups?at=before:7`, async (page) => {
  await choose(page, "Classifier 1", "root");
  await choose(page, "Classifier 2", "class");
  await choose(page, "Classifier 3", "age");
  const [group] = ask("heap", "leak.reel", "--at", "before:7", "--reachable", "--by", "root,class,age").groups;
  assert.deepEqual((await rowsOf(page, "Groups"))[0], [...group.key, count(group.objects), size(group.bytes), "objects"]);
  await click(page.getByRole("link", { name: "objects", exact: true }));
  assert.match(await page.textContent(".table footer"), new RegExp(`^10 of ${count(group.objects)}`));

  await goTo(page, "Dominators");
  let [top] = ask("top", "leak.reel", "--at", "before:7", "-n", "1");
  for (let depth = 0; depth < 3; ++depth) {
    const row = page.locator(`.tree${" > ul > li:first-child".repeat(depth + 1)} > .branch`);
    assert.equal(await row.locator(".id").textContent(), `#${top.id}`);
    assert.ok((await row.locator(".bar").textContent()).startsWith(size(top.retained_bytes)));
    await click(row.getByRole("button"));
    [top] = ask("top", "leak.reel", "--at", "before:7", "--under", String(top.id), "-n", "1");
  }

  await goTo(page, "Diff");
  await choose(page, "From", 4);
  await choose(page, "To", 5);
  const { born } = ask("diff", "leak.reel", "after:4", "after:5", "--reachable");
  assert.equal(await figure(page, "Born"), `${size(born.bytes)} in ${count(born.objects)} objects`);
}));

test("ticking fields shows what cutting them frees", () => visit(`${leak.url}#/cut`, async (page) => {
  const frees = (...fields) => `Frees ${size(ask("whatif", "leak.reel", ...fields.flatMap((field) => ["--cut", field])).freed.bytes)} in`;
  await click(page.getByLabel("Cut Directory.byId"));
  assert.ok((await page.textContent(".subject")).startsWith(frees("Directory.byId")));
  await click(page.getByLabel("Cut Presence.byRoom"));
  assert.ok((await page.textContent(".subject")).startsWith(frees("Directory.byId", "Presence.byRoom")));
}));

test("an object stays in view from state to state, and has all its holders", () => visit(`${leak.url}#/class?name=Member&at=after:9`, async (page) => {
  await click(card(page, "Instances").locator(".id"));
  const id = await idInView(page);
  assert.deepEqual((await rowsOf(page, "Fields")).map(([name]) => name).sort(), ["profile", "room"]);
  assert.equal((await rowsOf(page, "Referrers")).length, 2);
  assert.equal(await figure(page, "Retains"), `${size(ask("top", "leak.reel", "--at", "after:9", "-n", "0").find((each) => String(each.id) === id).retained_bytes)} in 4 objects`);
  assert.deepEqual((await rowsOf(page, "Retained")).map(([name, objects]) => `${name} ${objects}`).sort(), ["Member 1", "byte[] 2", "java.lang.String 1"]);
  await press(page, "Find every holder");
  assert.deepEqual(await card(page, "Paths to roots").locator("h3 a").allTextContents(), ask("why", "leak.reel", id, "--at", "after:9").owners.map((owner) => owner.holder));

  await page.keyboard.press("]");
  await settled(page);
  assert.equal(await idInView(page), id);
  assert.equal(await figure(page, "Address"), ask("show", "leak.reel", id, "--at", "after:10").address);
  await choose(page, "Collection", 0);
  assert.match(await page.textContent(".hint"), /^No object has this id after collection 0/);
  await click(card(page, "Life").getByRole("link", { name: "before collection" }));
  assert.equal(await figure(page, "Address"), ask("history", "leak.reel", id).events[0].address);
}));

test("a slow question shows its progress, leaves the page usable, and ends when it is cancelled or left", () => visit(`${leak.url}#/sql`, async (page) => {
  const run = (statement) => page.getByLabel("Statement", { exact: true }).fill(statement).then(() => page.getByRole("button", { name: "Run" }).click());
  const endless = "WITH RECURSIVE counter(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM counter) SELECT max(n) FROM counter";
  await run(endless);
  await page.getByText("Running the statement…").waitFor();
  await press(page, "Cancel");
  assert.match(await page.textContent(".unanswered"), /^Cancelled/);
  await run("SELECT count(*), 9007199254740993 FROM objects WHERE class = 'Member'");
  await settled(page);
  assert.deepEqual(await rowsOf(page, "Result"), [["4500", "9007199254740993"]]);

  await run(endless);
  await page.getByText("Running the statement…").waitFor();
  await goTo(page, "Waste");
  assert.equal((await rowsOf(page, "Waste"))[0].at(-1), size(ask("waste", "leak.reel").rows[0].wasted_bytes));
}));

test("every view is sound at 800 pixels", () => visit(leak.url, clickThrough, { viewport: { width: 800, height: 640 } }));

test("open --pid follows a running JVM until it leaks, and lets it go", async () => {
  const jvm = spawn("java", ["-XX:+UseSerialGC", "-Xmx256m", "-Dpause=100", "-cp", `${build}/tests/report`, "Hoarder", "worker", "2000"]);
  try {
    await once(jvm.stdout, "data");
    const server = await serve(["--pid", String(jvm.pid), "--trace", "live.reel", "--observe-every", "500ms"]);
    await visit(server.url, async (page) => {
      await page.locator("header .badge", { hasText: "live" }).waitFor();
      const before = await figure(page, "Recorded");
      await page.locator("dd", { hasText: before }).first().waitFor({ state: "detached" });
      await page.locator("h1", { hasText: /^leakKeepsake grows/ }).waitFor();
      assert.doesNotMatch(await page.textContent("body"), /cut short/);
      await click(page.locator(".leak .path .id").last());
      assert.equal((await rowsOf(page, "Fields"))[0][0], "payload");
      await expectSound(page);
    });
    assert.equal((await server.stop()).status, 0);
    assert.equal(ask("info", "live.reel").complete, true);
    assert.equal(jvm.exitCode, null);
    assert.equal(ask("info", "live.reel").light, true);
    await visit(report("live.reel"), clickThrough);
    await visit((await serve(["live.reel"])).url, clickThrough);
  } finally {
    jvm.kill("SIGKILL");
  }
});

/** H2 with connections that are never closed: a trace, and a dump from its end. */
async function recordH2() {
  const run = allRuns().find((each) => each.name.startsWith("h2-open_connections-start"));
  await underLoad(run, [program, "record", "-o", `${folder}/h2.reel`, "--observe-every", "auto", "--"], 30, async (recorder, keepLoading) => {
    await keepLoading(30);
    const { stdout: jvm } = await execute("pgrep", ["-P", String(recorder.pid)]);
    await execute("jattach", [jvm.trim(), "dumpheap", `${folder}/h2.hprof`]);
    recorder.kill("SIGTERM");
    await once(recorder, "exit");
  });
  return { trace: await serve(["h2.reel"]), dump: await serve(["h2.hprof"]) };
}
let h2;

for (const browser of browserNames) {
  test(`on a real server's trace, the verdict leads to an object and its history, in ${browser}`, async () => {
    const { trace } = await (h2 ??= recordH2());
    const { verdict, findings: [finding] } = ask("leaks", "h2.reel");
    assert.equal(verdict, "leak");
    await visit(trace.url, async (page) => {
      await click(page.locator("h1 a"));
      assert.equal(await page.textContent("h1"), `Class ${finding.class}`);
      assert.equal(`after:${await page.locator(".states select").inputValue()}`, finding.to);
      const holders = ask("heap", "h2.reel", "--at", finding.to, "--reachable", "--by", "class,holder").groups.filter(({ key }) => key[0] === finding.class);
      assert.deepEqual((await rowsOf(page, "Holders"))[0].slice(0, 3), groupCells(holders[0].key[1], holders[0]));
      await expectSound(page);
      await click(card(page, "Instances").locator(".id"));
      const { events } = ask("history", "h2.reel", await idInView(page));
      assert.deepEqual((await rowsOf(page, "Life")).map((row) => row[4]), events.slice(0, 20).map((event) => event.address));
      await expectSound(page);
      await page.goBack();
      await settled(page);
      assert.equal(await page.textContent("h1"), `Class ${finding.class}`);
    }, { browser });
  });

  test(`on its dump, a suspect leads to an object and its values, in ${browser}`, async () => {
    const { dump } = await (h2 ??= recordH2());
    const [suspect] = ask("leaks", "h2.hprof").suspects;
    await visit(dump.url, async (page) => {
      assert.match(await page.textContent(".values"), /shows data of the program/);
      await click(page.locator(".suspect .path").first().locator(".id").last());
      assert.equal(await idInView(page), String(suspect.example));
      const { fields } = ask("show", "h2.hprof", String(suspect.example));
      const rows = await rowsOf(page, "Fields");
      assert.deepEqual(rows.map(([name]) => name), fields.slice(0, rows.length).map((field) => field.field));
      rows.forEach(([name, value], place) => assert.ok(value.includes(fields[place].summary?.slice(0, 60) ?? ""), name));
      assert.equal(await menu(page, "Collection").count() + await card(page, "Life").count(), 0);

      await goTo(page, "Threads");
      const [thread] = ask("threads", "h2.hprof").threads;
      assert.ok((await page.textContent(".thread h2")).startsWith(thread.name));
      assert.deepEqual(await page.locator(".thread .frames > li > a").allTextContents(), thread.frames.map((each) => each.frame));
      await clickThrough(page);
    }, { browser });
  });
}

test("every view of the report and of the explorer works under a concurrent collector", async () => {
  record("concurrent.reel", "-XX:+UseShenandoahGC", ...caseNamed("two_owners"));
  const server = await serve(["concurrent.reel"]);
  for (const url of [report("concurrent.reel"), server.url]) {
    await visit(url, async (page) => {
      assert.match(await page.textContent("body"), /Shenandoah/);
      await clickThrough(page);
    });
  }
});
