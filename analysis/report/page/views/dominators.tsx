// The dominator tree, opened row by row.
import { useParameter } from "../address";
import { HeapObject } from "../answers/questions";
import { count, percent, size } from "../format";
import { Asked } from "../widgets/asked";
import { Bar, Summary } from "../widgets/lists";
import { HolderLink, ObjectLink } from "../widgets/names";
import { Card, Heading, Note } from "../widgets/parts";
import { StatePicker, useAt } from "../widgets/states";

function Branch({ object, whole, depth }: { object: HeapObject; whole: number; depth: number }) {
  const [openText, setOpen] = useParameter("open", "", "replace");
  const open = openText.split(",").filter(Boolean);
  const id = String(object.id);
  const isOpen = open.includes(id);
  return (
    <li>
      <div className="branch">
        <button className="twist" style={{ marginLeft: `min(${depth * 16}px, 30%)` }} disabled={object.retained.objects <= 1} aria-expanded={isOpen}
          aria-label={`What #${id} retains`} onClick={() => setOpen((isOpen ? open.filter((each) => each !== id) : [...open, id]).join(","))} />
        <div className="fit">
          <ObjectLink {...object} />{object.field && <small> in <HolderLink name={object.field} /></small>}<Summary text={object.summary} />
        </div>
        <span className="objects">{count(object.retained.objects)}</span>
        <Bar share={object.retained.bytes / whole}>{size(object.retained.bytes)}<small>{percent(object.retained.bytes / whole)}</small></Bar>
      </div>
      {isOpen && <Branches id={id} whole={whole} depth={depth + 1} />}
    </li>
  );
}

/** What the object `id` dominates directly; without one, the top of the tree. Shares are of `whole`, or else of the heap. */
function Branches({ id, whole, depth }: { id?: string; whole?: number; depth: number }) {
  const fewest = depth === 0 && !id ? 25 : 10;
  const [limit, setLimit] = useParameter(`rows.${id ?? "top"}`, String(fewest), "replace");
  return (
    <Asked question="dominated" of={{ at: useAt(), id, limit: Number(limit) || fewest }}>{({ objects, row_count, total }) => (
      <ul>
        {objects.map((object) => <Branch key={object.id} object={object} whole={whole ?? total.bytes} depth={depth} />)}
        {row_count > objects.length && (
          <li className="more" style={{ marginLeft: `min(${depth * 16 + 24}px, 30%)` }}>
            {count(objects.length)} of {count(row_count)} <button className="link" onClick={() => setLimit(String(objects.length * 4))}>Show more</button>
          </li>
        )}
      </ul>
    )}</Asked>
  );
}

export function DominatorTree({ id, whole }: { id?: string; whole?: number }) {
  return (
    <div className="tree" role="group" aria-label="Dominator tree">
      <div className="branch titles"><div className="fit">Object</div><span className="objects">Objects</span><span className="bar">Retains</span></div>
      <Branches id={id} whole={whole} depth={0} />
    </div>
  );
}

export function DominatorsView() {
  return (
    <>
      <Heading title="Dominators"><StatePicker /></Heading>
      <Card>
        <DominatorTree />
        <Note>Under an object stands what only it keeps alive. An object that several others share stands under what they have in common, or at the top.</Note>
      </Card>
    </>
  );
}
