// Allocation sites as a flame graph.
import { Choice, follow, tabs } from "./controls";
import { data, Name, Stack } from "./data";
import { card, code, note, section, toolbar } from "./dom";
import { size, withoutPackage } from "./format";
import { Box, colourFor, Icicle } from "./icicle";

const hues = [8, 15, 22, 29, 36];

/** Each arranges a stack, which runs from the outermost caller to the class. */
const orders = {
  "Lines first": (stack: Name[]) => stack.slice(0, Math.max(1, stack.length - 1)).reverse(),
  "Classes first": (stack: Name[]) => stack.reverse(),
  "Callers first": (stack: Name[]) => stack,
};
type Order = keyof typeof orders;

function boxFor(name: string, colour: string): Box {
  return { name, label: withoutPackage(name), bytes: 0, colour, children: [] };
}

function flames(title: string, stacks: Stack[], order: Order): Box {
  const known = new Map<Box, Map<Name, Box>>();
  const root = boxFor(title, "var(--box-plain)");
  for (const [bytes, ...frames] of stacks) {
    const type = frames[frames.length - 1];
    let parent = root;
    root.bytes += bytes;
    for (const frame of orders[order](frames)) {
      const children = known.get(parent) ?? new Map<Name, Box>();
      known.set(parent, children);
      let box = children.get(frame);
      if (!box) {
        const name = data.names[frame];
        box = boxFor(name, name.startsWith("(") ? "var(--box-plain)" : frame === type ? "var(--box-class)" : colourFor(name, hues));
        children.set(frame, box);
        parent.children.push(box);
      }
      box.bytes += bytes;
      parent = box;
    }
  }
  return root;
}

function flameCard() {
  const which = new Choice<"All allocated" | "Reachable at the end">("All allocated");
  const order = new Choice<Order>("Lines first");
  const graph = new Icicle("Flame graph", "up", 24);
  follow([which, order], () =>
    graph.show(flames(which.value.toLowerCase(), which.value === "All allocated" ? data.allocated_stacks : data.live_stacks, order.value), []));
  return card(toolbar(tabs("Objects", which, ["All allocated", "Reachable at the end"]), tabs("Order", order, Object.keys(orders) as Order[])),
    graph.element,
    note("A box is as wide as the bytes allocated through it. Above an allocating line stand its callers, unless callers come first. ",
      "The program's own methods are warm, the JDK's grey, and classes green. ",
      "A deep stack has only its innermost frames. ",
      data.info.sites === "sampled" && `These are estimates, from one sample in about ${size(data.info.sample_interval_bytes ?? 0)} allocated.`));
}

export function sites() {
  return section("sites", "Allocation sites",
    data.info.sites === "off" ? note("The trace has no allocation sites. Record with ", code("--sites sampled"), " to get them.") : flameCard());
}
