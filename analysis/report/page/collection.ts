// One collection: maps of the heap before and after it, and what retains what.
import { Choice, collectionMenu, follow, picked, stepPicked, tabs } from "./controls";
import { causeOf, collectionOf, data, HeapState, pauseCount, sum, Unheld } from "./data";
import { card, code, figures, fill, h, note, section, toolbar } from "./dom";
import { count, size, time, withoutPackage } from "./format";
import { heapMaps } from "./heap_map";
import { Box, colourFor, Icicle } from "./icicle";

const hues = [152, 168, 184, 200, 214, 246];
const { names } = data;

function plainBox(name: string, bytes: number, children: Box[]): Box {
  return { name, label: name, bytes, colour: "var(--box-plain)", children };
}

/** A box right under the roots has a holder in place of a field. */
function classBox(type: string, objects: number, bytes: number, field = "", holder = ""): Box {
  const [before, behind] = [field && `${field}: `, holder && ` via ${holder}`];
  return {
    name: before + type + behind,
    label: before + withoutPackage(type) + (objects > 1 ? ` ×${count(objects)}` : "") + withoutPackage(behind),
    bytes, colour: colourFor(type, hues), rows: [["Objects", count(objects)]], children: [],
  };
}

function unheldBox(name: string, unheld: Unheld): Box {
  return plainBox(name, unheld.total.bytes, unheld.classes.map(([type, objects, bytes]) => classBox(names[type], objects, bytes)));
}

function heapBox(state: HeapState): Box {
  const boxes: Box[] = [];
  for (const [parent, type, field, objects, retained] of state.tree) {
    const way = parent === 0 ? ["", names[field]] : [names[field]];
    boxes.push(boxes.length === 0 ? plainBox("reachable", retained, []) : classBox(names[type], objects, retained, ...way));
    if (boxes.length > 1) boxes[parent].children.push(boxes[boxes.length - 1]);
  }
  const parts = [boxes[0], unheldBox("held softly or weakly", state.weakly_held), unheldBox("garbage", state.garbage)];
  return plainBox("whole heap, with its garbage", sum(parts.map((part) => part.bytes)), parts);
}

function selectionNote() {
  const { examined } = data;
  return examined.length < pauseCount && note(`This report holds ${examined.length} of the ${count(pauseCount)} collections: `,
    "the last, and as far as the heap's size allows the first, the longest pause, the one that left the most, and others spread between them. ",
    code("--gc N"), " adds any other.");
}

export function collection() {
  const side = new Choice<"Before" | "After">("After");
  const [facts, maps] = [h("div"), h("div")];
  const icicle = new Icicle("Retained size", "down", 16);
  follow([picked], () => {
    const examined = data.examined[picked.value];
    const each = collectionOf(examined);
    fill(facts, figures(["Cause", causeOf(each)], ["Pause", time(each.pause_ns)], ["Before", size(each.before.bytes)],
      ["After", size(each.after.bytes)], ["Freed", size(Math.max(0, each.before.bytes - each.after.bytes))], ["Promoted", size(each.promoted.bytes)]));
    fill(maps, heapMaps(examined));
  });
  const sides = h("div", {}, tabs("Side", side, ["Before", "After"]));
  follow([picked, side], () => {
    const { before, after } = data.examined[picked.value];
    sides.hidden = before === null;
    icicle.show(heapBox(side.value === "Before" && before ? before : after), ["reachable"], true);
  });
  const stepper = (label: string, text: string, by: number) => h("button", { class: "plain", "aria-label": label, click: () => stepPicked(by) }, text);
  return section("collection", "One collection",
    card(toolbar(collectionMenu("Collection", picked), stepper("Previous collection", "←", -1), stepper("Next collection", "→", 1)),
      facts, maps, selectionNote()),
    card(toolbar(h("h3", {}, "Retained size"), sides), icicle.element,
      note("A box is as wide as what would be freed without its objects. Below it is what they alone keep alive, merged by field and class; ",
        "the smallest are left out. Click a box to go into it, and one above to come back.")));
}
