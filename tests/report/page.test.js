// The file of `report` as its reader sees it, checked against the command line's answers.
import assert from "node:assert/strict";
import fs from "node:fs";
import { after, test } from "node:test";
import { fileURLToPath } from "node:url";
import {
  ask, attempt, build, card, caseNamed, choose, cleanUp, click, clickThrough, count, expectSound, folder, goTo, groupCells, heapreel, menu,
  onlyWithAll, press, record, report, rowsOf, settled, size, visit,
} from "./harness.js";

after(cleanUp);

const hoarder = ["-cp", `${build}/tests/report`, "Hoarder"];
const boxes = (page) => page.locator(".icicle button").evaluateAll((all) => all.map((box) => box.ariaLabel));
const box = (page, name) => page.locator(`.icicle button[aria-label^="${name},"]`);
const focused = (page) => page.evaluate(() => document.activeElement.ariaLabel ?? document.activeElement.tagName);
const filter = (page, text) => page.getByLabel("Filter this view").fill(text).then(() => settled(page));
const keys = async (page, ...all) => { for (const key of all) await page.keyboard.press(key).then(() => settled(page)); };

record("leak.reel", "-XX:+UseG1GC", ...caseNamed("two_owners"));
const leak = report("leak.reel", "--gc", "2,3,8,9");
const [finding] = ask("leaks", "leak.reel").findings;

test("the verdict comes first, with a path for each holder", () => visit(leak, async (page) => {
  assert.match(await page.textContent("main > :first-child h1"), /^leakMember grows by/);
  assert.deepEqual(await page.locator(".leak .blamed .via code").allTextContents(), finding.holders.map((holder) => `static ${holder}`));
  assert.ok((await page.textContent(".finding.leak")).includes(`Cutting both holders frees ${size(finding.bytes)}.`));
  assert.equal((await rowsOf(page, "Not leaks"))[0][0], "Catalog.PRODUCTS");
  assert.equal(await page.locator(".values").count(), 0);
}));

test("a class leads to its holders and sites, and past those to the open command", () => visit(leak, async (page) => {
  await click(page.locator("h1 a"));
  for (const [title, by] of [["Holders", "holder"], ["Sites", "site"]]) {
    const groups = ask("heap", "leak.reel", "--reachable", "--by", `class,${by}`).groups.filter(({ key }) => key[0] === "Member");
    assert.deepEqual(await rowsOf(page, title), groups.map((group) => groupCells(group.key[1], group)));
  }
  assert.match(await card(page, "Instances").textContent(), /heapreel open leak\.reel$/);
  await click(card(page, "Holders").getByRole("link"));
  assert.ok((await rowsOf(page, "Classes")).some(([name]) => name === "Member"));
  await click(card(page, "Sites").getByRole("link", { name: "Member.<init>" }));
  assert.equal((await rowsOf(page, "Classes"))[0][0], "byte[]");
  await goTo(page, "Verdict");
  await click(page.locator(".path .id"));
  assert.match(await page.textContent(".hint"), /heapreel open leak\.reel$/);
}));

test("the timeline zooms by pointer and by key, and a click on it opens a collection", () => visit(leak, async (page) => {
  const timeline = card(page, "Timeline");
  assert.match(await timeline.locator(".legend").first().textContent(), /old.*survivor.*eden/);
  await press(page, "Reachable and garbage");
  assert.match(await timeline.locator(".legend").first().textContent(), /garbage.*reachable/);

  const chart = timeline.locator(".chart").first();
  const labels = () => chart.locator(".across").allTextContents();
  await chart.hover({ position: { x: 70, y: 100 } });
  await settled(page);
  const [first] = ask("gcs", "leak.reel");
  assert.ok((await page.textContent("#tooltip")).includes(`In use${size(first.before.bytes)} → ${size(first.after.bytes)}`));
  const whole = await labels();
  await chart.dragTo(chart, { sourcePosition: { x: 300, y: 100 }, targetPosition: { x: 900, y: 100 } });
  assert.notDeepEqual(await labels(), whole);
  await chart.dblclick({ position: { x: 500, y: 100 } });
  assert.deepEqual(await labels(), whole);

  for (let depth = 0; depth < 16; ++depth) {
    await keys(page, "+");
    assert.deepEqual(await labels(), [...new Set(await labels())]);
  }
  assert.match((await labels())[1], /\.\d\d/);
  await keys(page, "0");
  assert.deepEqual(await labels(), whole);

  await chart.click({ position: { x: 70, y: 100 } });
  assert.equal(await menu(page, "Collection").inputValue(), "0");
}));

test("a collection's maps and icicle show what heap and top say", () => visit(`${leak}#/heap`, async (page) => {
  await choose(page, "Collection", 9);
  for (const side of ["Before", "After"]) {
    const at = ["--at", `${side.toLowerCase()}:9`];
    const reachable = size(ask("heap", "leak.reel", ...at, "--reachable").total.bytes);
    const [top] = ask("top", "leak.reel", ...at, "-n", "1");
    await press(page, side);
    const [whole, held, largest] = await boxes(page);
    assert.ok(whole.endsWith(size(ask("heap", "leak.reel", ...at).total.bytes)), whole);
    assert.equal(held, `reachable, ${reachable}`);
    assert.ok(largest.includes("Catalog") && largest.endsWith(size(top.retained_bytes)), largest);
    assert.ok((await card(page, "Map").locator("h3", { hasText: side }).textContent()).includes(`${reachable} reachable`));
  }
  await page.locator(".map").last().hover({ position: { x: 3, y: 3 } });
  await settled(page);
  assert.match(await page.textContent("#tooltip"), /^0x[0-9a-f]+: (old|humongous)Reachable\d+%/);

  await click(box(page, "Member via Directory.byId"));
  assert.ok(!(await boxes(page)).some((name) => name.includes("Catalog")));
  assert.deepEqual(await page.locator(".inside a").allTextContents(), ["Member", "Directory.byId"]);
  await click(box(page, "reachable"));
  assert.ok((await boxes(page)).some((name) => name.includes("Catalog")));
}));

test("any two collections differ as diff says, and the wrong order is pointed out", () => visit(`${leak}#/diff`, async (page) => {
  const cell = (amount) => `${size(amount.bytes)}×${count(amount.objects)}`;
  for (const [from, to] of [[3, 9], [ask("gcs", "leak.reel").length - 1, 0]]) {
    await choose(page, "From", from);
    await choose(page, "To", to);
    const diff = ask("diff", "leak.reel", ...[from, to].sort((a, b) => a - b).map((index) => `after:${index}`));
    const rows = await rowsOf(page, "Diff");
    assert.equal(rows.length, 10);
    for (const [name, ...cells] of rows.filter(([first]) => !first.startsWith("("))) {
      const group = diff.groups.find((each) => each.key[0] === name);
      assert.deepEqual(cells.slice(0, 3), [group.born, group.died, group.survived].map(cell), name);
    }
    assert.deepEqual(await page.locator("dd").allTextContents(), [diff.born, diff.died, diff.survived].map((amount) => `${size(amount.bytes)} in ${count(amount.objects)} objects`));
    assert.equal(await page.getByText(`Collection ${from} comes after ${to}`).count(), Number(from > to));
  }
}));

test("Back, Forward and a reload bring back each view whole", () => visit(`${leak}#/heap`, async (page) => {
  const view = async () => [await page.locator("select, input").evaluateAll((all) => all.map((each) => each.value)), await page.textContent("main")];
  const views = [await view()];
  for (const step of [() => choose(page, "Collection", 8), () => goTo(page, "Diff"), () => choose(page, "From", 2), () => choose(page, "To", 9),
    () => press(page, "Survived"), () => press(page, "By holder"), () => page.keyboard.type("/Member").then(() => settled(page))]) {
    await step();
    views.push(await view());
    assert.notDeepEqual(views.at(-1), views.at(-2));
  }
  const expectAfter = async (move, expected) => {
    await move();
    await settled(page);
    assert.deepEqual(await view(), expected);
  };
  for (const expected of views.slice(0, -1).reverse()) await expectAfter(() => page.goBack(), expected);
  for (const expected of views.slice(1)) await expectAfter(() => page.goForward(), expected);
  await expectAfter(() => page.goBack().then(() => page.reload()), views.at(-2));
}));

test("growth, survival and sites all point at the leak, and tables sort and filter", () => visit(`${leak}#/growth`, async (page) => {
  assert.equal((await rowsOf(page, "Growth"))[0][0], "Directory.byId");
  await filter(page, " mEMBER ");
  assert.ok((await rowsOf(page, "Growth")).some(([name]) => name === "Directory.byId"));
  assert.ok(!(await rowsOf(page, "Growth")).some(([name]) => name === "Catalog.PRODUCTS"));
  await filter(page, "");
  await press(page, "Size");
  assert.equal((await rowsOf(page, "Growth"))[0][0], "Catalog.PRODUCTS");
  await press(page, "Holder");
  await press(page, "By class");
  assert.equal(await page.textContent("th[aria-sort=ascending]"), "Class");
  await press(page, "Show more");
  assert.equal((await rowsOf(page, "Growth")).length, 50);

  await goTo(page, "Sites");
  const allocated = ask("gcs", "leak.reel").reduce((total, each) => total + each.allocated.bytes, 0);
  assert.equal((await boxes(page))[0], `all allocated, ${size(allocated)}`);
  assert.ok((await boxes(page)).some((name) => name.startsWith("Storefront.serve")));
  await press(page, "Reachable at the end");
  assert.ok((await boxes(page)).some((name) => name.startsWith("App.tick")));

  await goTo(page, "Survival");
  await filter(page, "member");
  assert.equal((await rowsOf(page, "Survival"))[0][0], "Member");
  await goTo(page, "Heap");
  await filter(page, "member");
  assert.match(await page.locator(".found").first().textContent(), /^Member ×4,500/);
}));

test("it can be used from the keyboard, and the focus is never lost", () => visit(leak, async (page) => {
  await page.keyboard.type("/member");
  assert.equal((await rowsOf(page, "Classes"))[0][0], "Member");
  assert.deepEqual((await rowsOf(page, "Holders of those classes"))[0].slice(0, 2), ["Member", "Directory.byId"]);
  await keys(page, "Enter");
  assert.equal(await page.textContent("h1"), "Class Member");
  assert.equal(await focused(page), "MAIN");

  await goTo(page, "Verdict");
  await page.getByRole("img", { name: "The heap over time" }).focus();
  await keys(page, "Home", "ArrowRight", "ArrowRight", "ArrowRight", "Enter");
  assert.equal(await menu(page, "Collection").inputValue(), "3");
  assert.equal(await focused(page), "MAIN");
  await keys(page, "[");
  assert.equal(await menu(page, "Collection").inputValue(), "2");

  await page.getByLabel("Filter this view").focus();
  // What retains the catalogue depends on what the stack holds in that pause, so no box is named here.
  await keys(page, "Tab", "ArrowDown");
  const outer = await focused(page);
  await keys(page, "ArrowDown", "Enter");
  assert.notEqual(await focused(page), outer);
  await keys(page, "Backspace");
  assert.equal(await focused(page), outer);
  await keys(page, "ArrowDown", "Enter", "]");
  assert.equal(await menu(page, "Collection").inputValue(), "3");
  assert.equal(await page.locator(".icicle button:focus").count(), 1);
}));

/** The least contrast between a badge's text and its background, as WCAG counts it. */
function leastContrastOfBadges() {
  const canvas = new OffscreenCanvas(1, 1).getContext("2d", { willReadFrequently: true });
  const luminance = (colour) => {
    canvas.fillStyle = colour;
    canvas.fillRect(0, 0, 1, 1);
    const [r, g, b] = [...canvas.getImageData(0, 0, 1, 1).data].map((value) => (value <= 10 ? value / 255 / 12.92 : ((value / 255 + 0.055) / 1.055) ** 2.4));
    return 0.2126 * r + 0.7152 * g + 0.0722 * b + 0.05;
  };
  const badges = ["leak", "clean", "fault", "remark"].map((tone) => Object.assign(document.createElement("span"), { className: `badge ${tone}` }));
  document.querySelector("footer").append(...badges);
  return Math.min(...[...document.querySelectorAll(".badge")].map((badge) => {
    const [text, ground] = [getComputedStyle(badge).color, getComputedStyle(badge).backgroundColor].map(luminance);
    return Math.max(text / ground, ground / text);
  }));
}

test("it follows the system's theme, is legible in both, and fits 800 pixels", () => visit(leak, async (page) => {
  const brightness = () => page.evaluate(() => Number(getComputedStyle(document.body).backgroundColor.match(/\d+/)[0]));
  assert.ok((await brightness()) < 50);
  assert.ok((await page.evaluate(leastContrastOfBadges)) >= 4.5);
  await page.keyboard.press("t");
  assert.ok((await brightness()) > 200);
  assert.ok((await page.evaluate(leastContrastOfBadges)) >= 4.5);
  await clickThrough(page);
}, { colorScheme: "dark", viewport: { width: 800, height: 640 } }));

test("names and keys from the program stay text, and keys can be left out", async () => {
  const [thread, key] = ["</script><img src=x onerror=alert(1)>", "<img src=x onerror=alert(3)>/order-"];
  const trace = "<!--<script><img src=x onerror=alert(2)>'.reel";
  heapreel("record", "--values", "-o", trace, "--", "java", "-XX:+UseParallelGC", "-Xmn4m", `-Dkey=${key}`, "-Ddump=keys.hprof", ...hoarder, thread, "80");
  for (const input of [trace, "keys.hprof"]) {
    await visit(report(input), async (page) => {
      assert.ok((await page.textContent(".path")).includes(thread));
      assert.equal(await page.textContent(".keys h3"), `Keys like ${key}*`);
      assert.match(await page.textContent(".values"), /^This report holds data of the program/);
      assert.ok((await page.title()).startsWith(input));
      await clickThrough(page);
      assert.equal(await page.locator("img").count(), 0);
    });
    const without = report(input, "--no-values");
    assert.ok(!fs.readFileSync(fileURLToPath(without), "utf8").includes("/order-"));
    await visit(without, async (page) => assert.match(await page.textContent(".values"), /^This report holds no values/));
  }
});

test("a dump's report has the suspects of leaks, with the thread that holds them", () => visit(report("keys.hprof"), async (page) => {
  const [suspect] = ask("leaks", "keys.hprof").suspects;
  assert.equal(await page.textContent("h1 .badge"), "inconclusive");
  assert.ok((await page.textContent(".suspect h2")).includes(`${suspect.holders[0]}${size(suspect.bytes)}`));
  assert.match(await page.textContent(".suspect .marked"), /^Hoarder\.hoard/);
  await click(page.locator(".suspect p a"));
  assert.equal((await rowsOf(page, "Holders"))[0][0], suspect.holders[0]);
  assert.match(attempt("report", "keys.hprof", "--gc", "1", "-o", "refused.html").stderr, /no collections/);
}));

test("an audit's fault stands beside the verdict, and is drawn from the dead object that causes it", async () => {
  record("nepotism.reel", ...caseNamed("nepotism"));
  await visit(report("nepotism.reel"), async (page) => {
    assert.match(await page.textContent(".banner .audit-result.fault"), /Nepotism/);
    assert.equal(await page.locator(".banner.clean").count(), 0);
    const fault = page.locator(".finding.fault", { has: page.locator("h2", { hasText: "Nepotism" }) });
    const { findings } = ask("audit", "nepotism.reel");
    const { advice, field } = findings.find((each) => each.kind === "nepotism");
    assert.ok((await fault.textContent()).includes(advice));
    assert.equal(await fault.locator(".blamed .via code").textContent(), field);
    // Only a busy run has this note, and it may leave out the start-up.
    const share = findings.find((each) => each.kind === "gc_overhead")?.evidence.match(/whole run they took (.*%)/)?.[1];
    if (share) assert.equal(await page.locator("dt", { hasText: "Paused" }).locator("+ dd").textContent(), share);
  });
});

test("growth, diff and classes begin in the finding's window, not after the program has let go", async () => {
  record("loader.reel", ...caseNamed("classloader"));
  const [loaders] = ask("leaks", "loader.reel").findings;
  await visit(`${report("loader.reel", "--gc", loaders.to.slice(6))}#/growth`, async (page) => {
    for (const view of ["Growth", "Diff"]) {
      await goTo(page, view);
      assert.equal(`after:${await menu(page, "To").inputValue()}`, loaders.to);
      assert.match((await rowsOf(page, view))[0].at(-2), /^\+/);
    }
    await goTo(page, "Verdict");
    await click(page.locator("h1 a"));
    assert.equal(await page.textContent(".states"), `As it was after collection ${loaders.to.slice(6)}`);
  });
});

test("a long trace states its selection", async () => {
  record("long.reel", "-XX:+UseSerialGC", "-Xmn512k", "-Xmx16m", "-Xshare:off", "-Dkept=0", ...hoarder, "worker", "1800");
  const { collections } = ask("info", "long.reel");
  assert.ok(collections > 4100);
  await visit(report("long.reel", "--quick", "--gc", "-7"), async (page) => {
    assert.ok((await card(page, "Timeline").textContent()).includes(`of the ${count(collections)} collections are drawn`));
    await goTo(page, "Survival");
    assert.ok((await page.textContent("main")).includes("--quick"));
    await goTo(page, "Heap");
    assert.ok((await page.textContent("main")).includes(`holds 24 of the ${count(collections)} collections`));
    await choose(page, "Collection", collections - 7);
    await expectSound(page);
  });
});

test("a trace of one collection and no sites, and one cut short, say what they lack", async () => {
  heapreel("record", "-o", "one.reel", "--sites", "off", "--", "java", "-version");
  await visit(report("one.reel"), async (page) => {
    assert.match(await page.textContent("h1"), /^inconclusive/);
    await goTo(page, "Sites");
    assert.match(await page.textContent("main"), /no allocation sites/);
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
  assert.match(attempt("report", "leak.reel", "-o", fileURLToPath(leak)).stderr, /--force/);
});

for (const workload of ["h2", "xalan", "lucene", "fop", "ecj", "sunflow"]) {
  test(`it works on ${workload}`, onlyWithAll, async () => {
    record(`${workload}.reel`, "-Xmx512m", "-Xmn32m", `@${build}/datasets/workloads/${workload}.args`, "0.1");
    await visit(report(`${workload}.reel`), clickThrough);
  });
}
