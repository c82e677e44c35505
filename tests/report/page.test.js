// The report as its reader sees it, checked against the command line's answers.
import assert from "node:assert/strict";
import fs from "node:fs";
import { after, test } from "node:test";
import { ask, attempt, build, cleanUp, clickThrough, count, folder, heapreel, onlyWithAll, record, report, rowsOf, size, visit } from "./harness.js";

after(cleanUp);

const hoarder = ["-cp", `${build}/tests/report`, "Hoarder"];
const caseNamed = (name) => ["-Dflatout=true", `@${build}/datasets/cases/${name}.args`];
const button = (page, section, name) => page.locator(section).getByRole("button", { name, exact: true });
const boxes = (page, section) => page.locator(`${section} .icicle button`).evaluateAll((all) => all.map((box) => box.ariaLabel));
const box = (page, section, name) => page.locator(`${section} .icicle button[aria-label^="${name},"]`).first();
const focused = (page) => page.evaluate(() => document.activeElement.ariaLabel);

record("leak.reel", "-XX:+UseG1GC", ...caseNamed("two_owners"));
const leak = report("leak.reel", "--gc", "3,9");

test("the verdict comes first, with a path for each holder", () => visit(leak, async (page) => {
  const [finding] = ask("leaks", "leak.reel").findings;
  assert.match(await page.textContent("main > :first-child h1"), /^leakMember grows by/);
  assert.deepEqual(await page.locator(".path .blamed .via code").allTextContents(), finding.holders.map((holder) => `static ${holder}`));
  assert.ok((await page.textContent(".finding.leak")).includes(`Cutting both holders frees ${size(finding.bytes)}.`));
  assert.equal((await rowsOf(page, "Not leaks"))[0][0], "Catalog.PRODUCTS");
  await clickThrough(page);
}));

test("the timeline zooms, and a click on it opens a collection", () => visit(leak, async (page) => {
  assert.match(await page.textContent("#timeline .legend"), /old.*survivor.*eden/);
  await button(page, "#timeline", "Reachable and garbage").click();
  assert.match(await page.textContent("#timeline .legend"), /garbage.*reachable/);

  const chart = page.locator("#timeline .chart").first();
  await chart.hover({ position: { x: 70, y: 100 } });
  const [first] = ask("gcs", "leak.reel");
  assert.ok((await page.textContent("#tooltip")).includes(`${size(first.before.bytes)} → ${size(first.after.bytes)}`));
  const whole = await chart.textContent();
  await chart.dragTo(chart, { sourcePosition: { x: 500, y: 100 }, targetPosition: { x: 700, y: 100 } });
  assert.notEqual(await chart.textContent(), whole);
  await button(page, "#timeline", "Show the whole run").click();
  assert.equal(await chart.textContent(), whole);

  await chart.click({ position: { x: 70, y: 100 } });
  assert.equal(await page.inputValue("#collection select"), "0");
}));

test("a collection's maps and icicle show what heap and top say", () => visit(leak, async (page) => {
  await page.selectOption("#collection select", { value: "9" });
  for (const side of ["Before", "After"]) {
    const at = ["--at", `${side.toLowerCase()}:9`];
    const reachable = size(ask("heap", "leak.reel", ...at, "--reachable").total.bytes);
    const [top] = ask("top", "leak.reel", ...at, "-n", "1");
    await button(page, "#collection", side).click();
    const [whole, held, largest] = await boxes(page, "#collection");
    assert.ok(whole.endsWith(size(ask("heap", "leak.reel", ...at).total.bytes)), whole);
    assert.equal(held, `reachable, ${reachable}`);
    assert.ok(largest.includes("Catalog") && largest.endsWith(size(top.retained_bytes)), largest);
    assert.ok((await page.locator("#collection h4", { hasText: side }).textContent()).includes(`${reachable} reachable`));
  }
  await page.locator(".map").last().hover({ position: { x: 3, y: 3 } });
  assert.match(await page.textContent("#tooltip"), /^0x[0-9a-f]+: (old|humongous)Reachable\d+%/);

  await box(page, "#collection", "Member via Directory.byId").click();
  assert.ok(!(await boxes(page, "#collection")).some((name) => name.includes("Catalog")));
  await box(page, "#collection", "reachable").click();
  assert.ok((await boxes(page, "#collection")).some((name) => name.includes("Catalog")));
}));

test("any two collections differ as diff says, in either order", () => visit(leak, async (page) => {
  const last = String(ask("gcs", "leak.reel").length - 1);
  const cell = (amount) => `${size(amount.bytes)}×${count(amount.objects)}`;
  for (const [from, to] of [["3", "9"], [last, "0"]]) {
    await page.selectOption("#diff select[aria-label=From]", { value: from });
    await page.selectOption("#diff select[aria-label=To]", { value: to });
    const diff = ask("diff", "leak.reel", ...[from, to].sort((a, b) => a - b).map((index) => `after:${index}`));
    const rows = await rowsOf(page, "Diff");
    assert.equal(rows.length, 10);
    for (const [name, ...cells] of rows.filter(([first]) => !first.startsWith("("))) {
      const group = diff.groups.find((each) => each.key[0] === name);
      assert.deepEqual(cells.slice(0, 3), [group.born, group.died, group.survived].map(cell), name);
    }
    assert.deepEqual((await page.locator("#diff dd").allTextContents()).slice(0, 3),
      [diff.born, diff.died, diff.survived].map((amount) => `${size(amount.bytes)} in ${count(amount.objects)} objects`));
  }
}));

test("growth, survival and sites all point at the leak, and tables sort and search", () => visit(leak, async (page) => {
  assert.equal((await rowsOf(page, "Growth"))[0][0], "Directory.byId");
  await button(page, "#growth", "At the end").click();
  assert.equal((await rowsOf(page, "Growth"))[0][0], "Catalog.PRODUCTS");
  await button(page, "#growth", "By class").click();
  await page.locator("#growth").getByRole("button", { name: "Show more" }).click();
  assert.equal((await rowsOf(page, "Growth")).length, 30);

  const allocated = ask("gcs", "leak.reel").reduce((total, each) => total + each.allocated.bytes, 0);
  assert.equal((await boxes(page, "#sites"))[0], `all allocated, ${size(allocated)}`);
  assert.ok((await boxes(page, "#sites")).some((name) => name.startsWith("Storefront.serve")));
  await button(page, "#sites", "Reachable at the end").click();
  assert.ok((await boxes(page, "#sites")).some((name) => name.startsWith("App.tick")));

  await page.fill("input[type=search]", " mEMBER ");
  assert.deepEqual((await rowsOf(page, "Growth"))[0].filter((_, place) => place === 0 || place === 2), ["Member", "4,500"]);
  assert.equal((await rowsOf(page, "Survival"))[0][0], "Member");
  assert.match(await page.locator("#collection .found").first().textContent(), /^Member ×4,500/);
  assert.deepEqual(await rowsOf(page, "Not leaks"), []);
}));

test("it can be used from the keyboard", () => visit(leak, async (page) => {
  const picked = () => page.inputValue("#collection select");
  const last = await picked();
  await page.keyboard.press("[");
  assert.ok(Number(await picked()) < Number(last));
  await page.keyboard.press("]");
  assert.equal(await picked(), last);

  await page.keyboard.type("/byte[]t");
  assert.equal(await page.inputValue("input[type=search]"), "byte[]t");
  assert.deepEqual(await rowsOf(page, "Growth"), []);
  await page.keyboard.press("Escape");
  assert.equal((await rowsOf(page, "Growth")).length, 6);

  await button(page, "#timeline", "Reachable and garbage").focus();
  for (const key of ["Tab", "Home", "ArrowRight", "ArrowRight", "ArrowRight", "Enter"]) await page.keyboard.press(key);
  assert.equal(await picked(), "3");

  await page.selectOption("#collection select", { value: last });
  await button(page, "#collection", "After").focus();
  for (const key of ["Tab", "ArrowDown", "ArrowDown", "Enter"]) await page.keyboard.press(key);
  assert.match(await focused(page), /^PRODUCTS: java.util.HashMap/);
  await page.keyboard.press("Backspace");
  assert.match(await focused(page), /^class Catalog/);
}));

test("it follows the system's theme, and fits a small laptop", () => visit(leak, async (page) => {
  const brightness = () => page.evaluate(() => Number(getComputedStyle(document.body).backgroundColor.match(/\d+/)[0]));
  assert.ok((await brightness()) < 50);
  await page.keyboard.press("t");
  assert.ok((await brightness()) > 200);
  assert.deepEqual(await page.locator("html, header > div, .table").evaluateAll((all) =>
    all.filter((each) => each.scrollWidth > each.clientWidth).map((each) => each.textContent.slice(0, 40))), []);
}, { colorScheme: "dark", viewport: { width: 1024, height: 640 } }));

test("names from the program stay text", async () => {
  const thread = "</script><img src=x onerror=alert(1)>";
  const trace = "<!--<script><img src=x onerror=alert(2)>.reel";
  record(trace, "-XX:+UseParallelGC", "-Xmn4m", ...hoarder, thread, "80");
  await visit(report(trace), async (page) => {
    assert.ok((await page.textContent(".path")).includes(thread));
    assert.ok((await page.title()).startsWith(trace));
    await clickThrough(page);
    assert.equal(await page.locator("img").count(), 0);
  });
});

test("an audit's finding is drawn from the dead object that causes it", async () => {
  record("nepotism.reel", ...caseNamed("nepotism"));
  await visit(report("nepotism.reel"), async (page) => {
    const finding = page.locator(".fault", { has: page.locator("h3", { hasText: "Nepotism" }) });
    const { advice, field } = ask("audit", "nepotism.reel").findings.find((each) => each.kind === "nepotism");
    assert.ok((await finding.textContent()).includes(advice));
    assert.equal(await finding.locator(".blamed .via code").textContent(), field);
  });
});

test("a long trace states its selection", async () => {
  record("long.reel", "-XX:+UseSerialGC", "-Xmn512k", "-Xmx16m", "-Xshare:off", "-Dkept=0", ...hoarder, "worker", "1800");
  const { collections } = ask("info", "long.reel");
  assert.ok(collections > 4100);
  await visit(report("long.reel", "--quick", "--gc", "-7"), async (page) => {
    assert.ok((await page.textContent("#collection")).includes(`holds 24 of the ${count(collections)} collections`));
    assert.ok((await page.textContent("#timeline")).includes(`of the ${count(collections)} collections are drawn`));
    assert.ok((await page.textContent("#survival")).includes("--quick"));
    await page.selectOption("#collection select", { value: String(collections - 7) });
    await clickThrough(page);
  });
});

test("a trace of one collection and no sites, and one cut short, say what they lack", async () => {
  heapreel("record", "-o", "one.reel", "--sites", "off", "--", "java", "-version");
  await visit(report("one.reel"), async (page) => {
    assert.match(await page.textContent("h1"), /^inconclusive/);
    assert.match(await page.textContent("#sites"), /no allocation sites/);
    await clickThrough(page);
  });
  const bytes = fs.readFileSync(`${folder}/leak.reel`);
  fs.writeFileSync(`${folder}/cut.reel`, bytes.subarray(0, Math.floor(bytes.length * 0.7)));
  await visit(report("cut.reel", "--quick"), async (page) => assert.match(await page.textContent(".caveat"), /cut short/));
});

test("what cannot be reported is refused, and leaves no file", () => {
  heapreel("record", "-o", "none.reel", "--no-final-gc", "--", "java", "-version");
  for (const [words, status, cause] of [[["none.reel"], 3, /no collection/], [["leak.reel", "--gc", "999"], 2, /999/], [["leak.reel", "--gc", "x"], 2, /--gc/]]) {
    const result = attempt("report", ...words, "-o", "refused.html");
    assert.equal(result.status, status);
    assert.match(result.stderr, cause);
    assert.ok(!fs.existsSync(`${folder}/refused.html`));
  }
  assert.match(attempt("report", "leak.reel", "-o", leak).stderr, /--force/);
});

for (const workload of ["h2", "xalan", "lucene", "fop", "ecj", "sunflow"]) {
  test(`it works on ${workload}`, onlyWithAll, async () => {
    record(`${workload}.reel`, "-Xmx512m", "-Xmn32m", `@${build}/datasets/workloads/${workload}.args`, "0.1");
    await visit(report(`${workload}.reel`), clickThrough);
  });
}
