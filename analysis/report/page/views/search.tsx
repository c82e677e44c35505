// The search box of the header, and what it finds: classes, their holders, holders, sites, or an object by its id.
import { forwardRef, KeyboardEvent } from "react";
import { addressOf, go, useAddress, useParameter } from "../address";
import { answerOf, useAsking } from "../answers/asking";
import { useInput } from "../answers/input";
import { isTrace } from "../answers/overview";
import { sum } from "../format";
import { Asked } from "../widgets/asked";
import { GroupTable } from "../widgets/lists";
import { ClassLink, IdLink } from "../widgets/names";
import { Card, Heading, Note } from "../widgets/parts";
import { GroupsStatePicker, useGroupsAt } from "../widgets/states";
import { nameColumn, Table } from "../widgets/table";

/** Gives the focus to the first match, or with `opens` follows it. Waits for the answers that are on their way. */
function toFirstMatch(opens: boolean): void {
  const first = document.querySelector<HTMLElement>(".matches a, .matches [aria-busy=true]");
  if (first?.matches("[aria-busy]")) setTimeout(toFirstMatch, 50, opens);
  else if (opens) first?.click();
  else first?.focus();
}

export const SearchBox = forwardRef<HTMLInputElement>(function SearchBox(_, ref) {
  const { view, parameters } = useAddress();
  const isSearching = view === "search";
  function onKeyDown(event: KeyboardEvent) {
    if (event.key !== "Enter" && event.key !== "ArrowDown") return;
    event.preventDefault();
    toFirstMatch(event.key === "Enter");
  }
  return (
    <input ref={ref} type="search" placeholder="Search  /" aria-label="Search classes, holders, sites and ids" onKeyDown={onKeyDown}
      value={(isSearching && parameters.get("q")) || ""}
      onChange={(event) => go(addressOf("search", { q: event.target.value }), isSearching ? "replace" : "push")} />
  );
});

function Matches({ title, by, match }: { title: string; by: string; match: string }) {
  return (
    <Asked question="groups" of={{ at: useGroupsAt(), by, match, limit: 1000 }}>{(answer) => {
      // A name that is the very text comes first, so that Enter opens it.
      const isExact = (name: string) => [name, name.slice(name.lastIndexOf(".") + 1)].some((each) => each.toLowerCase() === match);
      const groups = answer.groups.filter(({ key }) => key[0].toLowerCase().includes(match)).sort((a, b) => Number(isExact(b.key[0])) - Number(isExact(a.key[0])));
      const row_count = answer.row_count - answer.groups.length + groups.length;
      const total = { ...answer.total, bytes: sum(groups.map((group) => group.bytes)) };
      return <Card title={title}><GroupTable label={title} by={by.split(",")} answer={{ ...answer, groups, row_count, total, caveats: [] }} sort="" fewest={6} empty="None match." /></Card>;
    }}</Asked>
  );
}

/** Classes that the trace has at other times, or only as garbage. */
function OtherClasses({ match }: { match: string }) {
  const { overview } = useInput();
  const present = answerOf(useAsking("groups", { at: useGroupsAt(), by: "class", match, limit: 1000 }));
  if (!overview || !isTrace(overview) || !present || present.row_count > present.groups.length) return null;
  const names = new Set([...overview.classes.growth.map((each) => each.name), ...overview.allocated_stacks.map((stack) => overview.names[stack.at(-1)!])]);
  for (const { key } of present.groups) names.delete(key[0]);
  const rows = [...names].filter((name) => !name.startsWith("(") && name.toLowerCase().includes(match));
  return rows.length === 0 ? null : (
    <Card title="Classes with no reachable object in this state">
      <Table<string> label="Other classes" rows={rows} sort="Name" fewest={6} columns={[nameColumn("Class", (name) => name, (name) => <ClassLink name={name} />)]} />
    </Card>
  );
}

export function SearchView() {
  const match = useParameter("q")[0].trim().toLowerCase();
  const id = match.match(/^#?(\d+)$/)?.[1];
  const { is_dump } = useInput().outline;
  return (
    <>
      <Heading title="Search"><GroupsStatePicker /></Heading>
      {match ? (
        <div className="matches">
          {id && <Card title="Object"><IdLink id={id} /></Card>}
          <Matches title="Classes" by="class" match={match} />
          <Matches title="Holders of those classes" by="class,holder" match={match} />
          <Matches title="Holders" by="holder" match={match} />
          {!is_dump && <Matches title="Sites (estimated)" by="site" match={match} />}
          <OtherClasses match={match} />
        </div>
      ) : <Note>Type part of the name of a class, a holder or a site, or an object's id. Enter opens the first match.</Note>}
    </>
  );
}
