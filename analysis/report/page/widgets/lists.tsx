// The two tables that many views have: of groups, and of objects.
import { CSSProperties, ReactNode } from "react";
import { Group, Groups, HeapObject, Objects } from "../answers/questions";
import { capital, count, size } from "../format";
import { LabelLink, ObjectLink } from "./names";
import { Caveats } from "./parts";
import { Column, nameColumn, numberColumn, Table } from "./table";

/** A figure on a bar that is `share` of the cell's width. */
export function Bar({ share, tone = "plain", children }: { share: number; tone?: "plain" | "more" | "less"; children: ReactNode }) {
  return <span className={`bar ${tone}-bar`} style={{ "--share": `${100 * Math.min(1, share || 0)}%` } as CSSProperties}>{children}</span>;
}

export const labelColumns = <Row extends { key: string[] }>(by: string[]): Column<Row>[] =>
  by.map((name, place) => nameColumn(capital(name), (row) => row.key[place], (row) => <LabelLink by={name} name={row.key[place]} />));

interface GroupTableProps { label: string; by: string[]; answer: Groups; more?: Column<Group>[]; sort?: string; fewest?: number; empty?: string }

export function GroupTable({ label, by, answer, more = [], ...rest }: GroupTableProps) {
  const columns = [...labelColumns<Group>(by), numberColumn<Group>("Objects", (group) => group.objects, count),
    numberColumn<Group>("Size", (group) => group.bytes, (bytes) => <Bar share={bytes / answer.total.bytes}>{size(bytes)}</Bar>), ...more];
  return <><Table label={label} columns={columns} rows={answer.groups} total={answer.row_count} sort="-Size" {...rest} /><Caveats of={answer.caveats} /></>;
}

const longestSummary = 64;

/** What the program's data says of an object. A list of its fields is set back, and cut short. */
export function Summary({ text }: { text: string | null | undefined }) {
  if (!text) return null;
  if (!text.startsWith("{")) return <> <span className="value">{text}</span></>;
  return <> <small className="value" title={text}>{text.length > longestSummary ? `${text.slice(0, longestSummary)}…` : text}</small></>;
}

export function ObjectTable({ label, answer, empty }: { label: string; answer: Objects; empty?: string }) {
  const columns: Column<HeapObject>[] = [
    nameColumn("Object", (object) => object.type, (object) => <><ObjectLink {...object} /><Summary text={object.summary} /></>),
    numberColumn("Own size", (object) => object.bytes, size),
    numberColumn("Retains", (object) => object.retained.bytes, size)];
  return <Table label={label} columns={columns} rows={answer.objects} total={answer.row_count} sort="-Retains" empty={empty} />;
}
