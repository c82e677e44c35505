// A table that sorts by any column. Its order and its length stand in the address, under its label.
import { ReactNode } from "react";
import { useParameter } from "../address";
import { count } from "../format";

export interface Column<Row> {
  title: string;
  /** What it sorts by. */
  value(row: Row): number | string;
  show(row: Row, place: number): ReactNode;
  /** A name takes the width that is left. A `spare` number is left out in a narrow window. */
  style: "name" | "text" | "number" | "spare number" | "amount";
}

const isNumeric = <Row,>({ style }: Column<Row>): boolean => style !== "name" && style !== "text";

export const nameColumn = <Row,>(title: string, value: (row: Row) => string, show: Column<Row>["show"]): Column<Row> =>
  ({ title, value, show, style: "name" });

export const textColumn = <Row,>(title: string, text: (row: Row) => string): Column<Row> =>
  ({ title, value: text, show: (row) => <span className="sentence">{text(row)}</span>, style: "text" });

export const numberColumn = <Row,>(title: string, value: (row: Row) => number, show: (value: number, row: Row) => ReactNode): Column<Row> =>
  ({ title, value, show: (row) => show(value(row), row), style: "number" });

export const spare = <Row,>(column: Column<Row>): Column<Row> => ({ ...column, style: "spare number" });

interface TableProps<Row> {
  label: string;
  columns: Column<Row>[];
  rows: Row[];
  /** A column's title, after a minus for descending order. Without it, rows keep their order. */
  sort?: string;
  fewest?: number;
  /** How many rows there are, where `rows` has only the first. */
  total?: number;
  /** What to say if there are none. */
  empty?: string;
  /** Draws something above the table from the sorted rows. */
  above?(rows: Row[]): ReactNode;
}

export function Table<Row>({ label, columns, rows, sort: usualSort = "", fewest = 10, total = rows.length, empty = "None.", above }: TableProps<Row>) {
  const key = label.toLowerCase().replaceAll(" ", "-");
  const [chosenSort, setSort] = useParameter(`${key}.sort`, usualSort);
  const [limitText, setLimit] = useParameter(`${key}.rows`, String(fewest), "replace");
  const limit = Number(limitText) || fewest;

  // The first column goes by one word, so that its order outlasts a change of grouping.
  const idOf = (column: Column<Row>) => (column === columns[0] && column.style === "name" ? "Name" : column.title);
  const columnFor = (sort: string) => columns.find((column) => idOf(column) === sort.replace(/^-/, ""));
  const sort = columnFor(chosenSort) ? chosenSort : usualSort;
  const sorted = columnFor(sort);
  const direction = sort.startsWith("-") ? -1 : 1;
  const order = (a: Row, b: Row) => (sorted!.value(a) < sorted!.value(b) ? -direction : sorted!.value(a) > sorted!.value(b) ? direction : 0);
  const arranged = sorted ? [...rows].sort(order) : rows;
  const width = `${100 / columns.filter((column) => column.style === "name").length}%`;

  if (rows.length === 0) return <p className="note">{empty}</p>;
  return (
    <>
      {above?.(arranged)}
      <div className="table">
        <table aria-label={label}>
          <thead><tr>{columns.map((column, place) => (
            <th key={place} scope="col" className={column.style} style={column.style === "name" ? { width } : undefined}
              aria-sort={column !== sorted ? undefined : direction < 0 ? "descending" : "ascending"}>
              <button onClick={() => setSort(((column === sorted ? direction > 0 : isNumeric(column)) ? "-" : "") + idOf(column))}>{column.title}</button>
            </th>
          ))}</tr></thead>
          <tbody>{arranged.slice(0, limit).map((row, place) => (
            <tr key={place}>{columns.map((column, index) => (
              <td key={index} className={column.style}>
                {column.style === "name" ? <div className="fit">{column.show(row, place)}</div> : column.show(row, place)}
              </td>
            ))}</tr>
          ))}</tbody>
        </table>
        {total > Math.min(fewest, rows.length) && (
          <footer>
            {count(Math.min(rows.length, limit))} of {count(total)}
            {rows.length > fewest && (
              <button className="link" onClick={() => setLimit(String(rows.length > limit ? limit * 5 : fewest))}>
                {rows.length > limit ? "Show more" : "Show fewer"}
              </button>
            )}
            {total > rows.length && limit >= rows.length && <span>The others are left out.</span>}
          </footer>
        )}
      </div>
    </>
  );
}
