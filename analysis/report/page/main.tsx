// The frame around every view: navigation, search, theme, keys and focus.
import { Component, ReactNode, RefObject, useEffect, useLayoutEffect, useRef } from "react";
import { createRoot } from "react-dom/client";
import { addressOf, useAddress } from "./address";
import { InputContext, useInput, useLatestOutline, useLatestOverview } from "./answers/input";
import { Outline } from "./answers/questions";
import { SearchBox } from "./views/search";
import { isOffered, viewNamed, views } from "./views/views";
import { Asked } from "./widgets/asked";
import { stepState, useAt } from "./widgets/states";
import { hideTip, Tooltip } from "./widgets/tooltip";

const { classList } = document.documentElement;
const systemIsDark = matchMedia("(prefers-color-scheme: dark)");
const followSystem = () => classList.toggle("dark", systemIsDark.matches);
const switchTheme = () => classList.toggle("dark");

function useKeys(searchBox: RefObject<HTMLInputElement>): void {
  const { outline } = useInput();
  const at = useAt();
  const { steps } = viewNamed(useAddress().view);
  useLayoutEffect(() => {
    const shortcuts = new Map<string, () => unknown>([["/", () => searchBox.current!.select()], ["t", switchTheme],
      ["[", () => steps && stepState(outline, at, -1)], ["]", () => steps && stepState(outline, at, 1)]]);
    function onKey(event: KeyboardEvent) {
      if (event.key === "Escape") hideTip();
      const isTyping = event.target instanceof Element && event.target.matches("textarea, input:not([type=checkbox])");
      // Control and Alt together are how some keyboards type a bracket.
      if (isTyping || !shortcuts.has(event.key) || event.metaKey || event.ctrlKey !== event.altKey) return;
      event.preventDefault();
      shortcuts.get(event.key)!();
    }
    addEventListener("keydown", onKey);
    return () => removeEventListener("keydown", onKey);
  });
}

/** Another view, or another subject of one, begins at its top. Focus that has lost its element goes there too. */
function useArrival(main: RefObject<HTMLElement>, searchBox: RefObject<HTMLInputElement>, place: string): void {
  const previous = useRef(place);
  useLayoutEffect(() => {
    const hasMoved = previous.current !== place;
    previous.current = place;
    // Back and Forward lead to an entry that has been marked, and the browser restores its scrolling.
    if (hasMoved && history.state === null) scrollTo(0, 0);
    if (history.state === null) history.replaceState("seen", "");
    const active = document.activeElement;
    const isInHeader = active === searchBox.current ? place.startsWith("search") : active?.closest("nav");
    if (active === document.body || (hasMoved && !isInHeader)) main.current!.focus({ preventScroll: true });
  });
}

/** A fault in one view must not take the navigation with it. */
class Contained extends Component<{ children: ReactNode }, { error?: Error }> {
  state: { error?: Error } = {};
  static getDerivedStateFromError = (error: Error) => ({ error });
  render = () => (this.state.error ? <p className="caveat">This view could not be drawn: {this.state.error.message}</p> : this.props.children);
}

function Frame() {
  const { outline, overview } = useInput();
  const { view: name, parameters } = useAddress();
  const view = viewNamed(name);
  const subject = parameters.get("name") ?? parameters.get("id");
  const place = `${name} ${subject}`;
  const [main, searchBox] = [useRef<HTMLElement>(null), useRef<HTMLInputElement>(null)];
  useKeys(searchBox);
  useArrival(main, searchBox, place);
  useEffect(() => {
    const verdict = overview && "leaks" in overview ? overview.leaks.verdict : view.title;
    document.title = `${outline.name}: ${subject ?? (name ? view.title ?? name : verdict)} · heapreel`;
  });
  return (
    <>
      <header>
        <div>
          <b>heapreel</b><span className="trace">{outline.name}</span>
          {outline.is_live && <span className="badge clean" title="The JVM is being recorded, and this page follows it">live</span>}
          {overview?.values === "held" && <span className="badge fault" title="This page has values from the program, such as the text of keys">program data</span>}
          <SearchBox ref={searchBox} />
          <button className="plain" aria-label="Light or dark" onClick={switchTheme}>◐</button>
        </div>
        <nav>{[...views].map(([key, each]) => each.title && isOffered(each, outline) &&
          <a key={key} href={addressOf(key)} aria-current={each === view ? "page" : undefined}>{each.title}</a>)}</nav>
      </header>
      <main ref={main} tabIndex={-1}>
        <Contained key={place}><view.Component /></Contained>
        <footer className="note">
          <span><kbd>/</kbd>search</span>
          {view.steps && !outline.is_dump && <span><kbd>[</kbd><kbd>]</kbd>previous and next collection</span>}
          <span><kbd>t</kbd>light or dark</span>
          <span><kbd>←</kbd><kbd>→</kbd><kbd>Enter</kbd>in a chart</span>
        </footer>
      </main>
      <Tooltip />
    </>
  );
}

function Page({ first }: { first: Outline }) {
  return <InputContext.Provider value={useLatestOverview(useLatestOutline(first))}><Frame /></InputContext.Provider>;
}

followSystem();
systemIsDark.addEventListener("change", followSystem);
addEventListener("wheel", hideTip, { passive: true });
createRoot(document.getElementById("page")!).render(<Asked question="outline" of={{}}>{(outline) => <Page first={outline} />}</Asked>);
