// One state: what retains what, and maps of the heap before and after its collection.
import { useMemo } from "react";
import { useParameter } from "../address";
import { answerOf, useAsking } from "../answers/asking";
import { useInput } from "../answers/input";
import { isServed } from "../answers/offline";
import { causeOf, Collection, collectionNumbered, isTrace, Name, reachableIn, Unheld } from "../answers/overview";
import { count, parseState, size, State, sum, time, withoutPackage } from "../format";
import { Asked, Unanswered } from "../widgets/asked";
import { HeapMaps, NamedPicture } from "../widgets/heap_map";
import { Box, colourFor, Icicle } from "../widgets/icicle";
import { ClassLink, HolderLink } from "../widgets/names";
import { Card, Figures, FilterBox, Heading, Note } from "../widgets/parts";
import { StatePicker, useAt } from "../widgets/states";

const hues = [152, 168, 184, 200, 214, 246];
/** Up to so many objects, a server draws the other side of a collection unasked. */
const smallHeap = 1_000_000;

function heapBox({ picture, names, platform }: NamedPicture): Box {
  const isPlatform = new Set(platform);
  const plainBox = (name: string, bytes: number, children: Box[]): Box => ({ name, label: name, bytes, colour: "var(--box-plain)", children });
  /** A box right under the roots has a holder in place of a field. */
  function classBox(type: Name, objects: number, bytes: number, field = "", holder = ""): Box {
    const [name, before, behind] = [names[type], field && `${field}: `, holder && ` via ${holder}`];
    return {
      name: before + name + behind, label: before + withoutPackage(name) + (objects > 1 ? ` ×${count(objects)}` : "") + withoutPackage(behind),
      links: <>{before}<ClassLink name={name} />{holder && <> via <HolderLink name={holder} /></>}</>,
      bytes, colour: colourFor(name, isPlatform.has(type), hues), rows: [["Objects", count(objects)]], children: [],
    };
  }
  const unheldBox = (name: string, unheld: Unheld) => plainBox(name, unheld.total.bytes, unheld.classes.map((each) => classBox(...each)));
  const boxes: Box[] = [];
  for (const [parent, type, field, objects, retained] of picture.tree) {
    const way = parent === 0 ? ["", names[field]] : [names[field]];
    boxes.push(boxes.length === 0 ? plainBox("reachable", retained, []) : classBox(type, objects, retained, ...way));
    if (boxes.length > 1) boxes[parent].children.push(boxes.at(-1)!);
  }
  const parts = [boxes[0], unheldBox("held softly or weakly", picture.weakly_held), unheldBox("garbage", picture.garbage)];
  return plainBox("whole heap, with its garbage", sum(parts.map((part) => part.bytes)), parts);
}

function Retained({ of }: { of: NamedPicture }) {
  const tree = useMemo(() => heapBox(of), [of]);
  return (
    <Card title="Retained size" tools={<FilterBox />}>
      <Icicle label="Retained size" tree={tree} grows="down" mostRows={16} start="reachable" />
      <Note>
        A box is as wide as what would be freed without its objects. Below it is what they alone keep alive, merged by field and class;
        the smallest are left out. Click a box above to come back.
      </Note>
    </Card>
  );
}

interface MapsProps { state: State; own: NamedPicture; collection?: Collection }

function BothMaps({ state, own, collection }: MapsProps) {
  const otherSide = state.side === "after" ? "before" : "after";
  const asking = useAsking("picture", { at: `${otherSide}:${state.collection}` });
  const missing = isServed ? <Unanswered asking={asking} /> : <Note>Left out, since the heap is large. <code>--gc {state.collection}</code> adds it.</Note>;
  return <HeapMaps {...{ [state.side]: own, [otherSide]: answerOf(asking) }} missing={missing} collection={collection} />;
}

function Maps(props: MapsProps) {
  const { state, own, collection } = props;
  const [both, setBoth] = useParameter("both");
  const hasBefore = useInput().outline.collections.some(([number, , , has]) => number === state.collection && has);
  if (hasBefore && (!isServed || both || reachableIn(own.picture).objects <= smallHeap)) return <BothMaps {...props} />;
  const missing = hasBefore ? <button className="plain" onClick={() => setBoth("yes")}>Load this side too</button> : <Note>A light trace does not have it.</Note>;
  return <HeapMaps {...{ [state.side]: own }} missing={missing} collection={collection} />;
}

export function HeapView() {
  const { overview } = useInput();
  const at = useAt();
  const state = parseState(at);
  const trace = overview && isTrace(overview) ? overview : undefined;
  const collection = trace && state && collectionNumbered(trace, state.collection);
  const all = trace ? trace.collections.at(-1)!.index - trace.collections[0].index + 1 : 0;
  return (
    <>
      <Heading title="Heap"><StatePicker /></Heading>
      {collection && (
        <Card>
          <Figures of={{
            Cause: causeOf(collection), Pause: time(collection.pause_ns), Before: collection.has_before && size(collection.before.bytes), After: size(collection.after.bytes),
            Freed: collection.has_before && size(Math.max(0, collection.before.bytes - collection.after.bytes)), Promoted: size(collection.promoted.bytes),
          }} />
        </Card>
      )}
      <Asked question="picture" of={{ at }}>{(own) => (
        <><Retained of={own} />{state && <Card title="Map"><Maps state={state} own={own} collection={collection} /></Card>}</>
      )}</Asked>
      {!isServed && trace && trace.examined.length < all && (
        <Note>
          This report holds {trace.examined.length} of the {count(all)} collections: the last, and as far as the heap's size allows the first, the
          longest pause, the one that left the most, and others spread between them. <code>--gc N</code> adds any other.
        </Note>
      )}
    </>
  );
}
