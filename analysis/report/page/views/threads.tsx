// Each thread with its stack, each frame's locals, and what it retains.
import { useState } from "react";
import { Local, Thread } from "../answers/questions";
import { count, counted, size } from "../format";
import { Asked } from "../widgets/asked";
import { Summary } from "../widgets/lists";
import { IdLink, ObjectLink, SiteLink } from "../widgets/names";
import { Caveats, FilterBox, Heading, Note, useFilter } from "../widgets/parts";
import { StatePicker, useAt } from "../widgets/states";

const mostListed = 200;
/** What a frame or a local retains is said from this size on. */
const notableBytes = 1024;

const Retains = ({ bytes }: { bytes: number }) => (bytes >= notableBytes ? <> <b>retains {size(bytes)}</b></> : null);

function Locals({ of }: { of: Local[] }) {
  return (
    <ul className="locals">{of.map((local, place) => (
      <li key={place}>
        <ObjectLink id={local.id} type={local.class} /><Summary text={local.summary} /><Retains bytes={local.retained_bytes} />{!local.certain && <small> may be stale</small>}
      </li>
    ))}</ul>
  );
}

/** A stack is drawn only once it is opened, since there may be thousands. */
function ThreadCard({ thread, startsOpen }: { thread: Thread; startsOpen: boolean }) {
  const [isOpen, setOpen] = useState(startsOpen);
  return (
    <details className="card thread" open={isOpen} onToggle={(event) => setOpen(event.currentTarget.open)}>
      <summary><h2>
        <span className="value">{thread.name}</span>{thread.id !== null && <IdLink id={thread.id} />}
        <small>{[`retains ${size(thread.retained_bytes)}`, thread.state, thread.daemon && "daemon"].filter(Boolean).join(" · ")}</small>
      </h2></summary>
      {isOpen && (
        <ol className="frames fit">
          {thread.frames.map((frame, place) => <li key={place}><SiteLink name={frame.frame} /><Retains bytes={frame.retained_bytes} /><Locals of={frame.locals} /></li>)}
          {thread.other_locals.length > 0 && <li>{thread.frames.length > 0 ? "In no frame" : "Locals"}<Locals of={thread.other_locals} /></li>}
        </ol>
      )}
    </details>
  );
}

export function ThreadsView() {
  const filter = useFilter();
  return (
    <>
      <Heading title="Threads"><FilterBox /><StatePicker /></Heading>
      <Asked question="threads" of={{ at: useAt(), limit: 10_000 }}>{({ threads, row_count, retained, total, caveats }) => {
        const found = threads.filter((thread) => [thread.name, ...thread.frames.map((each) => each.frame)].some((text) => text.toLowerCase().includes(filter)));
        return (
          <>
            <p>{counted(row_count, "thread")}, retaining {size(retained.bytes)} of the {size(total.bytes)} that the roots hold.{filter && ` ${count(found.length)} match by name or by a frame.`}</p>
            <Caveats of={caveats} />
            {found.slice(0, mostListed).map((thread, place) => <ThreadCard key={`${thread.id} ${place}`} thread={thread} startsOpen={place === 0} />)}
            {found.length > mostListed && <Note>These {mostListed} retain most. The filter finds the others.</Note>}
          </>
        );
      }}</Asked>
    </>
  );
}
