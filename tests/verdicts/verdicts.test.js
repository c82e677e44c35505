import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import { test } from "node:test";
import { meetsGoal, score } from "./score.js";
import { unpacked } from "./servers.js";

test("a run passes only if its leak is first, in at most two findings", () => {
  const leaking = { leak: true, holder: ["Shop.orders"] };
  const blaming = (...names) => ({ verdict: "leak", findings: names.map((name) => ({ holders: [name] })) });
  assert.ok(score(leaking, blaming("Shop.orders", "A.a")).passes);
  assert.ok(!score(leaking, blaming("A.a", "Shop.orders")).passes);
  assert.ok(!score(leaking, blaming("Shop.orders", "A.a", "B.b")).passes);
  assert.equal(score(leaking, blaming("A.a")).outcome, "wrong");
  assert.equal(score(leaking, { verdict: "clean", findings: [] }).outcome, "wrong");
  assert.equal(score({ leak: false }, blaming("A.a")).outcome, "wrong");

  const right = Array(9).fill(score(leaking, blaming("Shop.orders")));
  const undecided = score(leaking, { verdict: "inconclusive", findings: [] });
  assert.ok(meetsGoal([...right, undecided]));
  assert.ok(!meetsGoal([...right, undecided, undecided]));
});

test("only a leak that is known to be slow may pass by leading the watch list", () => {
  const leaking = { leak: true, holder: ["Shop.orders"] };
  const watching = (name, reason) => ({ verdict: "clean", findings: [], watch: [{ holders: [name], reason }] });
  assert.ok(score({ ...leaking, slow: true }, watching("Shop.orders", "beyond_horizon")).passes);
  assert.ok(!score({ ...leaking, slow: true }, watching("Shop.orders", "too_small")).passes);
  assert.ok(!score({ ...leaking, slow: true }, watching("A.a", "beyond_horizon")).passes);
  assert.ok(!score(leaking, watching("Shop.orders", "beyond_horizon")).passes);
});

const skip = !fs.existsSync(unpacked) && "the servers are not unpacked: ./dev test does that";

test("three short runs get their known answers, and again from the stored traces", { skip }, () => {
  const folder = fs.mkdtempSync(`${os.tmpdir()}/heapreel-corpus-`);
  const verdicts = (...words) => spawnSync(process.execPath, ["main.js", "--folder", folder, ...words], { encoding: "utf8" });
  const fresh = verdicts("--seconds", "30", "tomcat-carts-attach", "zookeeper-watches-attach", "h2-open_connections-start");
  assert.equal(fresh.status, 0, `${fresh.stdout}${fresh.stderr}The traces are in ${folder}`);
  assert.match(fresh.stdout, /^healthy +1 +1 +0 +0\nleaking +2 +2 +0 +0 +2 +2$/m);
  const lines = (result) => result.stdout.split("\n").sort();
  assert.deepEqual(lines(verdicts("--stored")), lines(fresh));
  fs.rmSync(folder, { recursive: true });
});
