// Every listed collection, and how the trace was made.
import { picked } from "./controls";
import { causeOf, Collection, data, pauseCount } from "./data";
import { card, Child, h, note, section } from "./dom";
import { count, percent, size, time } from "./format";
import { numberColumn, Table, textColumn } from "./table";

const { info } = data;

function opener(index: number) {
  const place = data.examined.findIndex((each) => each.index === index);
  return place < 0 ? String(index) : h("a", { href: "#collection", click: () => picked.set(place) }, String(index));
}

export function recording() {
  const table = new Table<Collection>("Collections", "Number", false).show([
    numberColumn("Number", (row) => row.index, opener),
    textColumn("Kind", (row) => row.kind),
    textColumn("Cause", causeOf),
    numberColumn("At", (row) => row.start_ns, time),
    numberColumn("Pause", (row) => row.pause_ns, time),
    numberColumn("Before", (row) => row.before.bytes, size),
    numberColumn("After", (row) => row.after.bytes, size),
    numberColumn("Promoted", (row) => row.promoted.bytes, size),
  ], data.collections);
  const facts: [string, Child][] = [
    ["Trace", `${data.name}, ${size(info.file_bytes)}`],
    [info.attached ? "Attached" : "Started", info.started.replace("T", " ").replace("Z", " UTC")],
    ["JVM", info.jvm], ["Flags", info.flags.map((flag) => h("code", { class: "flag" }, flag))],
    ["Recorded", `pointers: ${info.pointers}; sites: ${info.sites}`],
    ["Added to pauses", `${time(info.added_by_recorder_ns)}, ${percent(info.added_by_recorder_ns / info.duration_ns)} of the run`]];
  return section("recording", "Recording",
    card(table.element, data.collections.length < pauseCount &&
      note(`${count(data.collections.length)} of ${count(pauseCount)} collections are listed: the longest pause of each stretch.`)),
    card(h("dl", { class: "facts" }, facts.map(([label, value]) => [h("dt", {}, label), h("dd", {}, value)]))));
}
