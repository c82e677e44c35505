// Records programs with the built heapreel, and opens their pages in Debian's Chromium or Firefox, headless.
import assert from "node:assert/strict";
import { execFileSync, spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import readline from "node:readline";
import { pathToFileURL } from "node:url";
import { chromium, firefox } from "playwright-core";

export const build = process.env.HEAPREEL_BUILD ?? path.resolve("../../build");
export const folder = fs.mkdtempSync(path.join(os.tmpdir(), "heapreel-report-"));
export const onlyWithAll = { skip: !process.env.HEAPREEL_TEST_ALL && "only with HEAPREEL_TEST_ALL" };
/** A busy machine must not fail a test. */
const patienceMs = 180_000;

const which = (program) => execFileSync("which", [program], { encoding: "utf8" }).trim();
const launchers = {
  Chromium: () => chromium.launch({ executablePath: which("chromium") }),
  // This channel speaks WebDriver BiDi, and so needs no patched Firefox.
  Firefox: () => firefox.launch({ channel: "moz-firefox", executablePath: which("firefox-esr") }),
};
export const browserNames = Object.keys(launchers);
const browsers = {};
const servers = new Set();

export async function cleanUp() {
  for (const server of servers) server.kill("SIGKILL");
  for (const browser of Object.values(browsers)) await (await browser).close();
  fs.rmSync(folder, { recursive: true });
}

export function attempt(...words) {
  return spawnSync(`${build}/bin/heapreel`, words, { cwd: folder, encoding: "utf8", maxBuffer: Infinity, timeout: 900_000 });
}

export function heapreel(...words) {
  const { status, stdout, stderr } = attempt(...words);
  assert.equal(status, 0, stderr);
  return stdout;
}

export const ask = (...words) => JSON.parse(heapreel(...words, "--format", "json"));
export const record = (trace, ...javaWords) => heapreel("record", "-o", trace, "--", "java", ...javaWords);
export const caseNamed = (name) => ["-Dflatout=true", `@${build}/datasets/cases/${name}.args`];

/** Returns the page's URL. */
export function report(input, ...options) {
  heapreel("report", input, "-o", `${input}.html`, "--force", ...options);
  const file = path.join(folder, `${input}.html`);
  assert.ok(fs.statSync(file).size < 10e6);
  return pathToFileURL(file).href;
}

/** Runs `open`. `stop` is Ctrl-C, and resolves with its exit status and all that it printed on its standard output. */
export async function serve(words, env = {}) {
  const server = spawn(`${build}/bin/heapreel`, ["open", ...words], { cwd: folder, env: { ...process.env, DISPLAY: "", WAYLAND_DISPLAY: "", BROWSER: "", ...env } });
  servers.add(server);
  let errors = "";
  server.stderr.on("data", (text) => (errors += text));
  const closed = once(server, "close");
  const lines = [];
  const output = readline.createInterface(server.stdout).on("line", (line) => lines.push(line));
  await Promise.race([once(output, "line"), closed]);
  assert.equal(lines.length, 1, errors);
  async function stop() {
    server.kill("SIGINT");
    return { status: (await closed)[0], lines };
  }
  return { url: lines[0], pid: server.pid, stop };
}

/** Waits until the page has drawn, and no answer is on its way. */
export async function settled(page) {
  const isBusy = () => page.evaluate(() => new Promise((done) =>
    requestAnimationFrame(() => setTimeout(() => done(!document.querySelector("main") || document.querySelector("[aria-busy=true]") !== null)))));
  while (await isBusy()) await page.waitForFunction(() => document.querySelector("main") && !document.querySelector("[aria-busy=true]"));
}

/** Fails on a message in the console, an exception, a dialog, or a request that is not for the page's own server. */
export async function visit(url, use, { browser = "Chromium", ...options } = {}) {
  const page = await (await (browsers[browser] ??= launchers[browser]())).newPage({ viewport: { width: 1366, height: 768 }, ...options });
  page.setDefaultTimeout(patienceMs);
  const troubles = [];
  page.on("console", (message) => troubles.push(message.text()));
  page.on("pageerror", (error) => troubles.push(error.stack));
  page.on("dialog", (dialog) => troubles.push("a dialog") && dialog.dismiss());
  page.on("request", (request) => [url.split("#")[0], "data:"].some((own) => request.url().startsWith(own)) || troubles.push(request.url()));
  try {
    await page.goto(url);
    await settled(page);
    await use(page);
  } finally {
    await page.close();
    assert.deepEqual(troubles, []);
  }
}

/** Clicks, and waits for what that leads to. */
export async function click(locator) {
  await locator.first().click();
  await settled(locator.page());
}

export const goTo = (page, view) => click(page.locator("nav").getByRole("link", { name: view, exact: true }));
export const press = (page, name) => click(page.getByRole("button", { name, exact: true }));
export const card = (page, title) => page.locator(`section[aria-label="${title}"]`);
export const menu = (page, label) => page.locator(`select[aria-label="${label}"]`);

export async function choose(page, label, value) {
  await menu(page, label).selectOption(String(value));
  await settled(page);
}

/** Fails if the view has a figure that is no number, a question that failed, or anything that is cut off at its side. */
export async function expectSound(page) {
  assert.deepEqual(await page.evaluate(() => [
    ...document.querySelector("main").innerHTML.match(/.{0,40}(\bNaN\b|>undefined\b|\bInfinity\b|could not be drawn).{0,80}/) ?? [],
    ...[...document.querySelectorAll(".unanswered.failed")].map((each) => each.textContent),
    ...[...document.querySelectorAll("html, header > *, .card, .table, .fit")].filter((each) => each.scrollWidth > each.clientWidth + 1)
      .map((each) => `too wide: ${each.className} ${each.textContent.slice(0, 60)}`),
  ]), [], page.url());
}

/** Goes to every view, presses every tab, heading and fold in it, and rests on every chart. */
export async function clickThrough(page) {
  for (const view of await page.locator("nav a").allTextContents()) {
    await goTo(page, view);
    await expectSound(page);
    for (let place = 0; place < (await page.locator(".tabs button").count()); ++place) {
      await page.locator(".tabs button").nth(place).dispatchEvent("click");
      await settled(page);
      await expectSound(page);
    }
    await page.evaluate(() => {
      const all = (selector) => [...document.querySelectorAll(selector)];
      for (const each of [...all("th button, details:not([open]) > summary"), ...all(".icicle button").slice(-1)]) each.click();
      for (const chart of all(".chart")) chart.dispatchEvent(new KeyboardEvent("keydown", { key: "End", bubbles: true }));
    });
    await settled(page);
    await expectSound(page);
  }
}

/** Each row's cells, as text. */
export function rowsOf(page, label) {
  return page.locator(`table[aria-label="${label}"] tbody tr`).evaluateAll((rows) => rows.map((row) => [...row.cells].map((cell) => cell.textContent)));
}

export const count = (number) => number.toLocaleString("en-US");

export function size(bytes) {
  const unit = [0, 1, 2, 3].find((power) => bytes / 1024 ** power < 1023.95);
  return `${(bytes / 1024 ** unit).toFixed(unit ? 1 : 0)} ${["B", "KiB", "MiB", "GiB"][unit]}`;
}

/** A group of `heap` as a table's cells. */
export const groupCells = (name, group) => [name, count(group.objects), size(group.bytes)];
