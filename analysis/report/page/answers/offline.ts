// Answers from what the file of `report` holds.
import { parseState, sum } from "../format";
import { Amount, Caveat, examinedCollections, isTrace, Overview } from "./overview";
import { AnswerTo, Group, ParametersOf, QuestionName, Reply } from "./questions";

/** Null in the page of `open`. */
export const heldOverview: Overview | null = JSON.parse(document.getElementById("data")!.textContent!);
export const isServed = heldOverview === null;

type Answerers = { [Name in QuestionName]?: (held: Overview, parameters: ParametersOf<Name>) => AnswerTo<Name> | undefined };

const answerers: Answerers = {
  overview: (held) => held,

  outline: (held) => ({
    name: held.name, is_dump: !isTrace(held), is_live: false, may_grow: false,
    collections: isTrace(held) ? examinedCollections(held).map((each) => [each.index, each.kind, each.start_ns, each.has_before]) : [],
  }),

  picture(held, { at }) {
    const state = parseState(at);
    const picture = isTrace(held) ? state && held.examined.find((each) => each.index === state.collection)?.[state.side] : held.picture;
    return picture ? { picture, names: held.names, platform: held.platform } : undefined;
  },

  /** Whatever `at` says, these are of the one state that the file has groups for. */
  groups({ links, names }, parameters) {
    const by = parameters.by.split(",");
    const conditions = Object.entries(parameters).filter(([key]) => key.startsWith("where.")).map(([key, label]) => [key.slice(6), label]);
    const table = links.tables.find((each) => [...by, ...conditions.map(([name]) => name)].every((name) => each.by.includes(name)));
    if (!table || parameters.scope === "all") return undefined;
    const wanted = parameters.match?.toLowerCase() ?? "";
    const merged = new Map<string, Group>();
    for (const [objects, bytes, ...labels] of table.groups) {
      const labelBy = (name: string) => names[labels[table.by.indexOf(name)]];
      if (!conditions.every(([name, label]) => labelBy(name) === label)) continue;
      const key = by.map(labelBy);
      if (!key.some((label) => label.toLowerCase().includes(wanted))) continue;
      const earlier = merged.get(key.join("\n"));
      merged.set(key.join("\n"), { key, objects: objects + (earlier?.objects ?? 0), bytes: bytes + (earlier?.bytes ?? 0) });
    }
    const groups = [...merged.values()].sort((a, b) => b.bytes - a.bytes);
    const caveats: Caveat[] = [];
    if (table.left_out > 0) caveats.push({ kind: "left_out", text: "this file leaves out the smallest groups, so these may be a little low" });
    const total = { objects: sum(groups.map((each) => each.objects)), bytes: sum(groups.map((each) => each.bytes)) };
    return { state: links.state, total, groups, row_count: groups.length, caveats };
  },

  diff(held, { from, to, by }) {
    if (!isTrace(held) || (by !== "class" && by !== "holder")) return undefined;
    const [earlier, later] = [from, to].map((state) => held.examined.findIndex((each) => `after:${each.index}` === state));
    const diff = (by === "class" ? held.classes : held.holders).diffs[later]?.[earlier];
    if (!diff) return undefined;
    const gap = held.info.gaps.find((each) => each.collection > held.examined[earlier].index && each.collection <= held.examined[later].index);
    const amount = (objects: number, bytes: number): Amount => ({ objects, bytes });
    const { born, died, survived } = held.classes.diffs[later][earlier];
    return {
      born, died, survived, row_count: diff.groups.length + diff.left_out,
      caveats: gap ? [{ kind: "gap", text: `objects got new ids at the gap before collection ${gap.collection}, so all count as died and born` }] : [],
      groups: diff.groups.map((row) => ({
        key: [held.names[row[0]]], born: amount(row[1], row[2]), died: amount(row[3], row[4]), survived: amount(row[5], row[6]),
        change_bytes: row[7], reachable_change_bytes: row[8],
      })),
    };
  },
};

export function askOffline<Name extends QuestionName>(name: Name, parameters: ParametersOf<Name>): Reply<AnswerTo<Name>> {
  const answer = answerers[name]?.(heldOverview!, parameters);
  return answer ? { is: "answered", answer } : { is: "not held" };
}
