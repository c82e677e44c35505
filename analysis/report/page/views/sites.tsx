// Allocation sites as a flame graph.
import { useMemo } from "react";
import { useChoice } from "../address";
import { Name, TraceOverview } from "../answers/overview";
import { size, withoutPackage } from "../format";
import { WithTrace } from "../widgets/asked";
import { Box, colourFor, Icicle } from "../widgets/icicle";
import { ClassLink, SiteLink } from "../widgets/names";
import { Card, FilterBox, Heading, Note, Tabs, Toolbar } from "../widgets/parts";

const hues = [8, 15, 22, 29, 36];

/** Each arranges a stack, which runs from the outermost caller to the class. */
const orders = {
  lines: (stack: Name[]) => stack.slice(0, Math.max(1, stack.length - 1)).reverse(),
  classes: (stack: Name[]) => stack.reverse(),
  callers: (stack: Name[]) => stack,
};

interface FlameProps {
  trace: TraceOverview;
  of: "allocated" | "live";
  order: keyof typeof orders;
  /** A method. Only the stacks that pass through it are drawn: from there outwards if lines come first, and otherwise inwards. */
  through?: string;
}

function flameTree({ trace, of, order, through }: FlameProps): Box {
  const platform = new Set(trace.platform);
  const plainBox = (name: string): Box => ({ name, label: withoutPackage(name), bytes: 0, colour: "var(--box-plain)", children: [] });
  function boxFor(frame: Name, isClass: boolean): Box {
    const name = trace.names[frame];
    if (name.startsWith("(")) return plainBox(name);
    return isClass ? { ...plainBox(name), colour: "var(--box-class)", links: <ClassLink name={name} /> }
      : { ...plainBox(name), colour: colourFor(name, platform.has(frame), hues), links: <SiteLink name={name} /> };
  }
  const known = new Map<Box, Map<Name, Box>>();
  const root = plainBox(of === "live" ? "reachable at the end" : "all allocated");
  for (const [bytes, ...frames] of of === "live" ? trace.live_stacks : trace.allocated_stacks) {
    const start = through ? frames.findIndex((frame) => trace.names[frame].split(" (")[0] === through) : 0;
    if (start < 0) continue;
    let parent = root;
    root.bytes += bytes;
    for (const frame of through && order === "lines" ? frames.slice(0, start + 1).reverse() : orders[order](frames.slice(start))) {
      const children = known.get(parent) ?? new Map<Name, Box>();
      known.set(parent, children);
      if (!children.has(frame)) {
        children.set(frame, boxFor(frame, frame === frames.at(-1)));
        parent.children.push(children.get(frame)!);
      }
      parent = children.get(frame)!;
      parent.bytes += bytes;
    }
  }
  return root;
}

export function Flames(props: FlameProps) {
  const { trace, of, order, through } = props;
  const tree = useMemo(() => flameTree(props), [trace, of, order, through]);
  return tree.bytes > 0 ? <Icicle label="Flame graph" tree={tree} grows="up" mostRows={24} /> : <Note>Not among the stacks that allocated most.</Note>;
}

function Sites({ trace }: { trace: TraceOverview }) {
  const { info } = trace;
  const [of, setOf] = useChoice("of", info.light ? ["live"] : ["allocated", "live"]);
  const [order, setOrder] = useChoice("order", ["lines", "classes", "callers"]);
  if (info.sites === "off") return <Note>The trace has no allocation sites. Record with <code>--sites sampled</code> to get them.</Note>;
  return (
    <Card>
      <Toolbar>
        {!info.light && <Tabs label="Objects" titles={{ allocated: "All allocated", live: "Reachable at the end" }} chosen={of} choose={setOf} />}
        <Tabs label="Order" titles={{ lines: "Lines first", classes: "Classes first", callers: "Callers first" }} chosen={order} choose={setOrder} />
      </Toolbar>
      <Flames trace={trace} of={of} order={order} />
      <Note>
        A box is as wide as the bytes allocated through it. Above an allocating line stand its callers, unless callers come first.
        The program's own methods are warm, the JDK's grey, and classes green. A deep stack has only its innermost frames.{" "}
        {info.sites === "sampled" && `These are estimates, from one sample in about ${size(info.sample_interval_bytes ?? 0)} allocated.`}
      </Note>
    </Card>
  );
}

export const SitesView = () => <><Heading title="Allocation sites"><FilterBox /></Heading><WithTrace>{(trace) => <Sites trace={trace} />}</WithTrace></>;
