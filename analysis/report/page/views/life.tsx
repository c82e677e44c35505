// An object's life, from birth to death.
import { addressWith } from "../address";
import { useInput } from "../answers/input";
import { isTrace } from "../answers/overview";
import { LifeEvent, ObjectFacts } from "../answers/questions";
import { stateText, time, words } from "../format";
import { Asked, IfWanted } from "../widgets/asked";
import { ClassLink, Frames, SiteLink } from "../widgets/names";
import { Card, Caveats } from "../widgets/parts";
import { useAt } from "../widgets/states";
import { Column, numberColumn, Table, textColumn } from "../widgets/table";

export function Birth({ birth }: { birth: NonNullable<ObjectFacts["birth"]> }) {
  const when = birth.is_known ? `Before collection ${birth.collection}` : `Unknown: first seen at collection ${birth.collection}`;
  if (birth.frames.length === 0) return <>{when}</>;
  return <details><summary>{when}, in thread {birth.thread}, at <SiteLink name={birth.frames[0]} /></summary><Frames of={birth.frames.slice(1)} /></details>;
}

export function Life({ id }: { id: string }) {
  const at = useAt();
  const { overview } = useInput();
  const objects = overview && isTrace(overview) ? overview.collections.at(-1)!.after.objects : 0;
  const columns: Column<LifeEvent>[] = [
    textColumn("Event", (event) => words(event.event)),
    {
      title: "State", style: "text", value: (event) => event.time_ns,
      show: ({ state }) => <a href={addressWith({ at: state })} aria-current={state === at}>{stateText(state)}</a>,
    },
    numberColumn("At", (event) => event.time_ns, time), textColumn("Space", (event) => event.space), textColumn("Address", (event) => event.address)];
  return (
    <Card title="Life">
      <IfWanted parameter="life" label="Replay the trace for its life" objects={objects}>
        <Asked question="history" of={{ id, limit: 10_000 }}>{(history) => (
          <>
            <p>
              An object of <ClassLink name={history.class} />{history.site && <>, allocated at <SiteLink name={history.site} /></>}.
              {history.exists_at_end && " It is still in the heap when the trace ends."}
            </p>
            <Table label="Life" columns={columns} rows={history.events} total={history.row_count} fewest={20} />
            <Caveats of={history.caveats} />
          </>
        )}</Asked>
      </IfWanted>
    </Card>
  );
}
