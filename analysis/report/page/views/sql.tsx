// A read-only SQL statement over one state.
import { FormEvent } from "react";
import { addressWith, useParameter } from "../address";
import { Asked } from "../widgets/asked";
import { ClassLink, IdLink, StepLink } from "../widgets/names";
import { Card, Caveats, Heading, Note, useDraft } from "../widgets/parts";
import { StatePicker, useAt } from "../widgets/states";
import { Column, Table } from "../widgets/table";

const examples = {
  "The largest classes": "SELECT class, count(*) AS objects, sum(bytes) AS bytes FROM objects GROUP BY class ORDER BY 3 DESC LIMIT 20",
  "Maps that retain most": "SELECT id, class, retained(id) AS retained FROM objects WHERE class = 'java.util.HashMap' ORDER BY 3 DESC LIMIT 20",
  "Repeated strings": "SELECT text(id, 60) AS text, count(*) AS copies, min(id) AS id FROM objects WHERE class = 'java.lang.String' GROUP BY 1 ORDER BY 2 DESC LIMIT 20",
};

/** What a column holds is known only from its name. The ids of classes and threads are not those of objects. */
function cell(column: string, value: unknown, statement: string) {
  const isObject = column === "id" ? !/\b(classes|threads)\b/i.test(statement) : /^(object|source|target|dominator(\(.*)?|ref\(.*)$/.test(column);
  if (value === null) return <small>null</small>;
  if (typeof value === "number" && isObject) return <IdLink id={value} />;
  if (typeof value === "string" && /^(class|declared_by|class_of\(.*)$/.test(column)) return <ClassLink name={value} />;
  if (typeof value === "string" && /^(field|holder(\(.*)?)$/.test(column)) return <StepLink name={value} />;
  return <span className="value">{String(value)}</span>;
}

function columnsFor(names: string[], rows: unknown[][], statement: string): Column<unknown[]>[] {
  return names.map((title, place) => ({
    title, style: rows.every((row) => typeof row[place] !== "string") ? "number" : "text",
    value: (row) => (row[place] ?? "") as number | string, show: (row) => cell(title, row[place], statement),
  }));
}

export function SqlView() {
  const at = useAt();
  const [statement, setStatement] = useParameter("statement");
  const [draft, setDraft] = useDraft(statement);
  function run(event: FormEvent) {
    event.preventDefault();
    setStatement(draft.trim());
  }
  return (
    <>
      <Heading title="SQL"><StatePicker /></Heading>
      <Card>
        <form onSubmit={run}>
          <textarea aria-label="Statement" rows={4} spellCheck={false} placeholder="SELECT …" value={draft} onChange={(event) => setDraft(event.target.value)}
            onKeyDown={(event) => event.key === "Enter" && (event.ctrlKey || event.metaKey) && run(event)} />
          <div className="toolbar">
            <button className="plain" title="Ctrl+Enter">Run</button>
            {Object.entries(examples).map(([title, example]) => <a key={title} href={addressWith({ statement: example })}>{title}</a>)}
          </div>
        </form>
        {statement && (
          <Asked question="sql" of={{ at, statement, limit: 1000 }}>{({ columns, rows, caveats }) =>
            <><Table label="Result" columns={columnsFor(columns, rows, statement)} rows={rows} fewest={40} empty="No rows." /><Caveats of={caveats} /></>}</Asked>
        )}
        <Note>
          SQLite's dialect, read-only, over the tables <code>objects, refs, fields, entries, classes, roots, threads, frames</code>. Functions of an id
          include <code>text, value, summary, size, retained, dominator, holder, path</code>. <code>sql.md</code> in heapreel's docs has the rest.
        </Note>
      </Card>
    </>
  );
}
