// One state's objects, grouped by any chain of classifiers.
import { Parameters, useAddress, useChoice, useParameter } from "../address";
import { useInput } from "../answers/input";
import { isServed } from "../answers/offline";
import { Group, Selection } from "../answers/questions";
import { amount } from "../format";
import { Asked } from "../widgets/asked";
import { GroupTable, ObjectTable } from "../widgets/lists";
import { isRemark, LabelLink, Link } from "../widgets/names";
import { Card, FilterBox, Heading, Note, Tabs, useFilter } from "../widgets/parts";
import { GroupsStatePicker, useGroupsAt } from "../widgets/states";
import { Column } from "../widgets/table";

const classifiers = ["class", "holder", "root", "package", "loader", "kind", "length"];
const sampledClassifiers = ["site", "caller", "thread"];
const classifiersOfTraces = [...sampledClassifiers, "age", "space"];
const classifiersOffline = ["class", "holder", "site"];

export function useChain(): [string[], (chain: string[]) => void] {
  const [by, setBy] = useParameter("by", "class");
  return [by.split(","), (chain) => setBy(chain.join(","))];
}

export function ChainPicker() {
  const [chain, setChain] = useChain();
  const known = [...classifiers, ...(useInput().outline.is_dump ? [] : classifiersOfTraces)].filter((name) => isServed || classifiersOffline.includes(name));
  const unused = known.filter((name) => !chain.includes(name));
  const places = [...chain, ...(unused.length > 0 && (isServed || chain.length < 2) ? [""] : [])];
  return (
    <div className="toolbar chain" role="group" aria-label="Grouping">
      {places.map((chosen, place) => (
        <label key={place}>
          {place === 0 ? "Group by" : "then"}
          <select value={chosen} aria-label={`Classifier ${place + 1}`}
            onChange={(event) => setChain(places.map((name, each) => (each === place ? event.target.value : name)).filter(Boolean))}>
            {(chain.length > 1 || chosen === "") && <option value="">nothing</option>}
            {[chosen, ...unused].filter(Boolean).map((name) => <option key={name}>{name}</option>)}
          </select>
        </label>
      ))}
    </div>
  );
}

/** The file of `report` has only what is reachable. */
export function ScopePicker() {
  const [scope, setScope] = useChoice("scope", ["reachable", "all"]);
  return isServed ? <Tabs label="Scope" titles={{ reachable: "Reachable", all: "With garbage" }} chosen={scope} choose={setScope} /> : null;
}

/** The state, the scope and the conditions that the address has. */
export function useSelection(): Selection {
  const { parameters } = useAddress();
  const conditions = [...parameters].filter(([key]) => key.startsWith("where."));
  return { at: useGroupsAt(), scope: parameters.get("scope") ?? undefined, ...Object.fromEntries(conditions) };
}

/** Leads from a group to its objects. */
export function membersColumn(by: string[], selection: Selection): Column<Group>[] {
  const address = (group: Group): Parameters => ({ ...selection, ...Object.fromEntries(by.map((name, place) => [`where.${name}`, group.key[place]])) });
  // Objects that have no sample cannot be told apart by site.
  const isKnown = (group: Group) => !by.some((name, place) => sampledClassifiers.includes(name) && isRemark(group.key[place]));
  const show = (group: Group) => isKnown(group) && <Link to="objects" of={address(group)}>objects</Link>;
  return isServed ? [{ title: "List", style: "number", value: (group) => group.objects, show }] : [];
}

export function Members({ selection }: { selection: Selection }) {
  return (
    <Asked question="members" of={{ ...selection, limit: 250 }}>{(answer) => (
      <>
        <ObjectTable label="Objects" answer={answer} empty="There are none in this state." />
        {answer.only_sampled && <Note>Where an object was allocated is known only for those that were sampled.</Note>}
      </>
    )}</Asked>
  );
}

export function GroupsView() {
  const [by] = useChain();
  const selection = useSelection();
  const match = useFilter();
  return (
    <>
      <Heading title="Groups"><ScopePicker /><FilterBox /><GroupsStatePicker /></Heading>
      <Card>
        <ChainPicker />
        <Asked question="groups" of={{ ...selection, by: by.join(","), match, limit: 3000 }}>{(answer) => (
          <>
            <p>{amount(answer.total)}{match && " match"}.</p>
            <GroupTable label="Groups" by={by} answer={answer} more={membersColumn(by, selection)} fewest={25} empty="Nothing matches the filter." />
          </>
        )}</Asked>
      </Card>
    </>
  );
}

/** The objects of one group. */
export function ObjectsView() {
  const selection = useSelection();
  const conditions = Object.entries(selection).filter(([key]) => key.startsWith("where.")).map(([key, label]) => [key.slice(6), String(label)]);
  return (
    <>
      <Heading title="Objects"><ScopePicker /><GroupsStatePicker /></Heading>
      <Card>
        {conditions.map(([by, name]) => <p key={by}>With the {by} <LabelLink by={by} name={name} /></p>)}
        <Members selection={selection} />
      </Card>
    </>
  );
}
