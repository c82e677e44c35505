// Puts the page together, with its search box, its theme and its keys.
import { auditFindings } from "./audit";
import { collection } from "./collection";
import { search, stepPicked } from "./controls";
import { data } from "./data";
import { diff } from "./diff";
import { h } from "./dom";
import { growth } from "./growth";
import { recording } from "./recording";
import { sites } from "./sites";
import { survival } from "./survival";
import { timeline } from "./timeline";
import { hideTip, tooltip } from "./tooltip";
import { ruledOut, verdict } from "./verdict";

const page = document.documentElement;
const systemIsDark = matchMedia("(prefers-color-scheme: dark)");
const setDark = (dark: boolean) => page.classList.toggle("dark", dark);
const switchTheme = () => setDark(!page.classList.contains("dark"));

const searchBox: HTMLInputElement = h("input", {
  type: "search", placeholder: "Search  /", "aria-label": "Search classes, holders and sites",
  input: () => search.set(searchBox.value.trim().toLowerCase()),
});

const shortcuts: Record<string, [help: string, action: () => void]> = {
  "/": ["search", () => searchBox.select()],
  "[": ["previous collection", () => stepPicked(-1)],
  "]": ["next collection", () => stepPicked(1)],
  t: ["light or dark", switchTheme],
};

function onKey(event: KeyboardEvent): void {
  if (event.key === "Escape") {
    searchBox.value = "";
    searchBox.blur();
    hideTip();
    if (search.value) search.set("");
  } else if (event.key in shortcuts && event.target !== searchBox && !event.metaKey && event.ctrlKey === event.altKey) {
    // Control and Alt together are how some keyboards type a bracket.
    event.preventDefault();
    shortcuts[event.key][1]();
  }
}

const sections: [string, HTMLElement][] = [
  ["Verdict", h("section", { id: "verdict", "aria-label": "Verdict" }, verdict(), auditFindings(), ruledOut())],
  ["Timeline", timeline()], ["Growth", growth()], ["Collection", collection()], ["Diff", diff()],
  ["Survival", survival()], ["Sites", sites()], ["Recording", recording()]];

setDark(systemIsDark.matches);
systemIsDark.addEventListener("change", () => setDark(systemIsDark.matches));
addEventListener("keydown", onKey);
addEventListener("wheel", hideTip, { passive: true });
document.title = `${data.name}: ${data.leaks.verdict} · heapreel`;
document.body.append(
  h("header", {}, h("div", {}, h("b", {}, "heapreel"), h("span", { class: "trace" }, data.name),
    h("nav", {}, sections.map(([name, element]) => h("a", { href: `#${element.id}` }, name))), searchBox,
    h("button", { class: "plain", "aria-label": "Light or dark", click: switchTheme }, "◐"))),
  h("main", {}, sections.map(([, element]) => element),
    h("footer", { class: "note" }, Object.entries(shortcuts).map(([key, [help]]) => [h("kbd", {}, key), help]),
      h("kbd", {}, "Tab"), "to a chart, then", h("kbd", {}, "←"), h("kbd", {}, "→"), h("kbd", {}, "Enter"))),
  tooltip);
