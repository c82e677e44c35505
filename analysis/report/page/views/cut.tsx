// Tick fields to see what cutting them frees.
import { FormEvent, useState } from "react";
import { useParameter } from "../address";
import { Group, WhatIf } from "../answers/questions";
import { amount, count, size } from "../format";
import { Asked } from "../widgets/asked";
import { GroupTable } from "../widgets/lists";
import { HolderLink, isField } from "../widgets/names";
import { Beside, Card, Caveats, FilterBox, Heading, Note, useFilter } from "../widgets/parts";
import { StatePicker, useAt } from "../widgets/states";
import { nameColumn, numberColumn, Table } from "../widgets/table";

function Freed({ found }: { found: WhatIf }) {
  const groups = found.classes.map((each) => ({ ...each, key: [each.class] }));
  return (
    <>
      <p className="subject">Frees <b>{amount(found.freed)}</b></p>
      {found.still_soft.bytes > 0 && <p>Soft references keep {size(found.still_soft.bytes)} of that until memory runs short.</p>}
      <Table<WhatIf["cuts"][number]> label="Cuts" rows={found.cuts} columns={[
        nameColumn("Field", (cut) => cut.field, (cut) => <HolderLink name={cut.field} />),
        numberColumn("References", (cut) => cut.references, count), numberColumn("Frees alone", (cut) => cut.freed_alone.bytes, size)]} />
      <h3>By class</h3>
      <GroupTable label="Freed" by={["class"]} answer={{ state: null, total: found.freed, groups, row_count: found.row_count, caveats: [] }} empty="Nothing: all that they hold has other holders too." />
      <Caveats of={found.caveats} />
    </>
  );
}

export function CutView() {
  const at = useAt();
  const [fields, setFields] = useParameter("fields");
  const [typed, setTyped] = useState("");
  const ticked = fields.split(",").filter(Boolean);
  const match = useFilter();
  const tick = (field: string, isTicked: boolean) => setFields([...ticked.filter((each) => each !== field), ...(isTicked ? [field] : [])].join(","));
  function add(event: FormEvent) {
    event.preventDefault();
    if (typed.trim()) tick(typed.trim(), true);
    setTyped("");
  }
  const box = (field: string) =>
    <><input type="checkbox" aria-label={`Cut ${field}`} checked={ticked.includes(field)} onChange={(event) => tick(field, event.target.checked)} /> <HolderLink name={field} /></>;
  const columns = [nameColumn<Group>("Field", ({ key }) => key[0], ({ key }) => box(key[0])), numberColumn<Group>("Holds", (group) => group.bytes, size)];
  return (
    <>
      <Heading title="What if"><StatePicker /></Heading>
      <Beside>
        <Card title="Fields to cut" tools={<FilterBox />}>
          <Asked question="groups" of={{ at, by: "holder", match, limit: 3000 }}>{({ groups }) =>
            <Table label="Fields" columns={columns} rows={groups.filter(({ key }) => isField(key[0]))} sort="-Holds" empty="Nothing matches the filter." />}</Asked>
          <form className="toolbar" onSubmit={add}>
            <input aria-label="Any other field" placeholder="Any other field, such as Order.customer" value={typed} onChange={(event) => setTyped(event.target.value)} />
            <button className="plain">Cut it too</button>
          </form>
        </Card>
        <Card title="What that frees">
          <ul className="ticked fit">{ticked.map((field) => <li key={field}>{box(field)}</li>)}</ul>
          {fields ? <Asked question="whatif" of={{ at, fields, limit: 500 }}>{(found) => <Freed found={found} />}</Asked>
            : <Note>Tick a field to see what would be freed if it were cleared in every object. What two fields share is freed only by cutting both.</Note>}
        </Card>
      </Beside>
    </>
  );
}
