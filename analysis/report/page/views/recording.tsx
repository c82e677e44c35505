// Every listed collection, and how the trace was made.
import { isServed } from "../answers/offline";
import { causeOf, Collection, TraceOverview } from "../answers/overview";
import { count, percent, size, time } from "../format";
import { WithTrace } from "../widgets/asked";
import { Link } from "../widgets/names";
import { Card, Figures, Heading, Note } from "../widgets/parts";
import { numberColumn, spare, Table, textColumn } from "../widgets/table";

function Recording({ trace: { info, name, collections, examined } }: { trace: TraceOverview }) {
  const opens = (index: number) => isServed || examined.some((each) => each.index === index);
  const all = collections.at(-1)!.index - collections[0].index + 1;
  return (
    <>
      <Card>
        <Figures layout="facts" of={{
          Trace: `${name}, ${size(info.file_bytes)}`,
          [info.attached ? "Attached" : "Started"]: info.started.replace("T", " ").replace("Z", " UTC"),
          JVM: info.jvm, Flags: info.flags.length > 0 && info.flags.map((flag, place) => <code key={place} className="flag">{flag}</code>),
          Recorded: `${info.light ? "light; " : ""}pointers: ${info.pointers}; sites: ${info.sites}`,
          "The collector's pauses": time(info.collector_pauses_ns),
          "Added by the recorder": `${time(info.added_by_recorder_ns)}, ${percent(info.added_by_recorder_ns / info.duration_ns)} of the run`,
        }} />
      </Card>
      <Card title="Collections">
        <Table<Collection> label="Collections" rows={collections} sort="Number" fewest={20} columns={[
          numberColumn("Number", (row) => row.index, (index) => (opens(index) ? <Link to="heap" of={{ at: `after:${index}` }}>{index}</Link> : index)),
          textColumn("Kind", (row) => row.kind),
          textColumn("Cause", causeOf),
          numberColumn("At", (row) => row.start_ns, time),
          numberColumn("Pause", (row) => row.pause_ns, time),
          numberColumn("Before", (row) => row.before.bytes, (bytes, row) => row.has_before && size(bytes)),
          numberColumn("After", (row) => row.after.bytes, size),
          spare(numberColumn("Promoted", (row) => row.promoted.bytes, size))]} />
        {collections.length < all && <Note>{count(collections.length)} of {count(all)} collections are listed: the longest pause of each stretch.</Note>}
      </Card>
    </>
  );
}

export const RecordingView = () => <><Heading title="Recording" /><WithTrace>{(trace) => <Recording trace={trace} />}</WithTrace></>;
