// Which state of the heap a view shows, and the controls that choose it.
import { addressWith, go, useParameter } from "../address";
import { useInput } from "../answers/input";
import { heldOverview, isServed } from "../answers/offline";
import { Outline, OutlineCollection } from "../answers/questions";
import { parseState, State, stateText, time } from "../format";
import { Tabs, useDraft } from "./parts";

/** Above so many collections, a number is typed in place of choosing from a menu. */
const longestMenu = 500;

/** The name of the state in the address, and by default of the last one. A dump's has none. */
export function useAt(): string | undefined {
  const last = useInput().outline.collections.at(-1);
  const [at] = useParameter("at");
  return last && (at || `after:${last[0]}`);
}

/** The same for a view of groups, which the file of `report` has for one state only. */
export function useGroupsAt(): string | undefined {
  const at = useAt();
  return heldOverview ? heldOverview.links.state ?? undefined : at;
}

function goToState(outline: Outline, { side, collection }: State): void {
  const lacksBefore = outline.collections.some(([number, , , hasBefore]) => number === collection && !hasBefore);
  go(addressWith({ at: `${lacksBefore ? "after" : side}:${collection}` }));
}

/** Goes to the same side of the previous or the next collection, and leaves the rest of the view as it is. */
export function stepState(outline: Outline, at: string | undefined, by: -1 | 1): void {
  const state = parseState(at);
  const numbers = outline.collections.map(([number]) => number);
  const next = state && (by > 0 ? numbers.find((each) => each > state.collection) : numbers.filter((each) => each < state.collection).pop());
  if (state && next !== undefined) goToState(outline, { ...state, collection: next });
}

interface MenuProps { label: string; among: OutlineCollection[]; chosen: number; choose(collection: number): void }

export function CollectionMenu({ label, among, chosen, choose }: MenuProps) {
  const [draft, setDraft] = useDraft(String(chosen));
  const commit = () => (among.some(([number]) => String(number) === draft) ? choose(Number(draft)) : setDraft(String(chosen)));
  return (
    <label>
      {label}
      {among.length > longestMenu ? (
        <input type="number" aria-label={label} min={among[0][0]} max={among.at(-1)![0]} value={draft} onBlur={commit}
          onChange={(event) => setDraft(event.target.value)} onKeyDown={(event) => event.key === "Enter" && commit()} />
      ) : (
        <select aria-label={label} value={chosen} onChange={(event) => choose(Number(event.target.value))}>
          {!among.some(([number]) => number === chosen) && <option value={chosen}>{chosen} · not held</option>}
          {among.map(([number, kind, start]) => <option key={number} value={number}>{number} · {kind} · at {time(start)}</option>)}
        </select>
      )}
    </label>
  );
}

export function StatePicker() {
  const { outline } = useInput();
  const at = useAt();
  const state = parseState(at);
  if (!state) return null;
  const hasBefore = outline.collections.find(([number]) => number === state.collection)?.[3];
  return (
    <div className="states" role="group" aria-label="State">
      {hasBefore && <Tabs label="Side" titles={{ before: "Before", after: "After" }} chosen={state.side} choose={(side) => goToState(outline, { ...state, side })} />}
      <CollectionMenu label={hasBefore ? "Collection" : "After collection"} among={outline.collections} chosen={state.collection}
        choose={(collection) => goToState(outline, { ...state, collection })} />
      <button className="plain" aria-label="Previous collection" title="Previous collection: [" onClick={() => stepState(outline, at, -1)}>←</button>
      <button className="plain" aria-label="Next collection" title="Next collection: ]" onClick={() => stepState(outline, at, 1)}>→</button>
    </div>
  );
}

/** Goes with `useGroupsAt`. */
export function GroupsStatePicker() {
  const at = useGroupsAt();
  return isServed ? <StatePicker /> : <small className="states">{at && `As it was ${stateText(at)}`}</small>;
}

/** The collections between which a view compares: those in the address, or else the first finding's window. */
export function useWindow(among: number[]): { from: number; to: number; isOfFinding: boolean; choose(end: "from" | "to", collection: number): void } {
  const { overview } = useInput();
  const leak = overview && "leaks" in overview ? overview.leaks.findings[0] : undefined;
  const [[from], [to]] = [useParameter("from"), useParameter("to")];
  const end = parseState(leak?.to)?.collection ?? Infinity;
  const usualTo = among.filter((each) => each <= end).pop() ?? among[0];
  // Without a finding, the first half is left out: it has the program's start.
  const start = parseState(leak?.from)?.collection ?? among[(among.length - 1) >> 1];
  const usualFrom = among.find((each) => each >= start && each < usualTo) ?? among.filter((each) => each < usualTo).pop() ?? usualTo;
  const window = { from: parseState(from)?.collection ?? usualFrom, to: parseState(to)?.collection ?? usualTo };
  return {
    ...window, isOfFinding: leak !== undefined && window.from === usualFrom && window.to === usualTo,
    choose: (which, collection) => go(addressWith({ from: `after:${window.from}`, to: `after:${window.to}`, [which]: `after:${collection}` })),
  };
}

/** The two menus of `useWindow`. It says so if they are the wrong way round. */
export function WindowPicker({ among, window }: { among: OutlineCollection[]; window: ReturnType<typeof useWindow> }) {
  const { from, to } = window;
  return (
    <>
      <div className="toolbar">
        <CollectionMenu label="From" among={among} chosen={from} choose={(collection) => window.choose("from", collection)} />
        <CollectionMenu label="To" among={among} chosen={to} choose={(collection) => window.choose("to", collection)} />
        {window.isOfFinding && <small>The window in which the first leak grew</small>}
      </div>
      {from > to && (
        <p className="caveat">
          Collection {from} comes after {to}, so these figures are from {to} to {from}.{" "}
          <a href={addressWith({ from: `after:${to}`, to: `after:${from}` })}>Swap the two</a>
        </p>
      )}
    </>
  );
}
