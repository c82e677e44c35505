// Memory that holds nothing new: duplicates, empty collections and boxes.
import { WasteRow } from "../answers/questions";
import { count, percent, size, words } from "../format";
import { Asked } from "../widgets/asked";
import { Summary } from "../widgets/lists";
import { HolderLink, IdLink } from "../widgets/names";
import { Card, Caveats, Figures, FilterBox, Heading, useFilter } from "../widgets/parts";
import { StatePicker, useAt } from "../widgets/states";
import { nameColumn, numberColumn, spare, Table, textColumn } from "../widgets/table";

const columns = [
  nameColumn<WasteRow>("Holder to change", (row) => row.holder ?? "", (row) => row.holder && <HolderLink name={row.holder} />),
  textColumn<WasteRow>("Kind", (row) => words(row.kind)),
  nameColumn<WasteRow>("Example", (row) => row.class, (row) => <>{row.example_id !== null && <IdLink id={row.example_id} />}<Summary text={row.example} /></>),
  spare(numberColumn<WasteRow>("Objects", (row) => row.objects, count)),
  numberColumn<WasteRow>("Wasted", (row) => row.wasted_bytes, size)];

export function WasteView() {
  const filter = useFilter();
  const matches = (row: WasteRow) => [row.holder, words(row.kind), row.class, row.example].some((text) => text?.toLowerCase().includes(filter));
  return (
    <>
      <Heading title="Waste"><FilterBox /><StatePicker /></Heading>
      <Card>
        <Asked question="waste" of={{ at: useAt(), limit: 2000 }}>{(waste) => (
          <>
            <Figures of={{
              "In all": `${size(waste.wasted_bytes)}, ${percent(waste.wasted_bytes / waste.total.bytes)}`,
              ...Object.fromEntries(waste.kinds.map((each) => [words(each.kind), size(each.wasted_bytes)])),
            }} />
            <Table label="Waste" columns={columns} rows={waste.rows.filter(matches)} total={filter ? undefined : waste.row_count} sort="-Wasted" fewest={20} />
            <Caveats of={waste.caveats} />
          </>
        )}</Asked>
      </Card>
    </>
  );
}
