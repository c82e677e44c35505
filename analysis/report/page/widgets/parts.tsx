// The small pieces that every view is laid out with.
import { ReactNode, useEffect, useState } from "react";
import { useParameter } from "../address";
import { Caveat } from "../answers/overview";
import { capital } from "../format";

interface Holding { children?: ReactNode }

export const Note = ({ children }: Holding) => <p className="note">{children}</p>;
export const Toolbar = ({ children }: Holding) => <div className="toolbar">{children}</div>;
export const Beside = ({ children }: Holding) => <div className="beside">{children}</div>;
export const Swatch = ({ colour }: { colour: string }) => <i className="swatch" style={{ background: colour }} />;

/** `tools` stand beside the title. */
export function Card({ title, tools, children }: Holding & { title?: string; tools?: ReactNode }) {
  return (
    <section className="card" aria-label={title}>
      {title && <Toolbar><h2>{title}</h2>{tools}</Toolbar>}
      {children}
    </section>
  );
}

/** The top of a view. `kind` says what the title is the name of. */
export function Heading({ title, kind, children }: Holding & { title: ReactNode; kind?: string }) {
  return <div className="toolbar heading"><h1>{kind && <small>{kind} </small>}{title}</h1>{children}</div>;
}

/** An entry without a value is left out. */
export function Figures({ of, layout = "figures" }: { of: Record<string, ReactNode>; layout?: "figures" | "facts" }) {
  return (
    <dl className={layout}>
      {Object.entries(of).map(([label, value]) => value && <div key={label}><dt>{label}</dt><dd>{value}</dd></div>)}
    </dl>
  );
}

export function Legend({ of }: { of: { name: string; colour: string }[] }) {
  return <div className="legend">{of.map((each) => <span key={each.name}><Swatch colour={each.colour} />{each.name}</span>)}</div>;
}

/** An estimate is a quiet note, and any other caveat a warning. */
export function Caveats({ of }: { of: Caveat[] }) {
  const sentence = (text: string) => `${/^\S*[./]/.test(text) ? text : capital(text)}.`;
  return <>{of.map(({ kind, text }) => <p key={text} className={kind === "estimate" || kind === "left_out" ? "note" : "caveat"}>{sentence(text)}</p>)}</>;
}

/** `titles` has what each choice's button says. */
export function Tabs<Choice extends string>({ label, titles, chosen, choose }:
  { label: string; titles: Record<Choice, string>; chosen: Choice; choose(choice: Choice): void }) {
  return (
    <div className="tabs" role="group" aria-label={label}>
      {(Object.keys(titles) as Choice[]).map((choice) =>
        <button key={choice} aria-pressed={choice === chosen} onClick={() => choose(choice)}>{titles[choice]}</button>)}
    </div>
  );
}

/** What is typed in the view's FilterBox, in lower case. */
export const useFilter = (): string => useParameter("filter")[0].trim().toLowerCase();

export function FilterBox() {
  const [filter, setFilter] = useParameter("filter", "", "replace");
  return <input type="search" placeholder="Filter" aria-label="Filter this view" value={filter} onChange={(event) => setFilter(event.target.value)} />;
}

/** Text that is being edited, and starts afresh whenever `saved` changes. */
export function useDraft(saved: string): [string, (draft: string) => void] {
  const [draft, setDraft] = useState(saved);
  useEffect(() => setDraft(saved), [saved]);
  return [draft, setDraft];
}
