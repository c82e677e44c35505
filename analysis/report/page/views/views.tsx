// Every view, by its name in the address.
import { ComponentType } from "react";
import { isServed } from "../answers/offline";
import { Outline } from "../answers/questions";
import { OpenHint } from "../widgets/asked";
import { Heading } from "../widgets/parts";
import { CutView } from "./cut";
import { DiffView } from "./diff";
import { DominatorsView } from "./dominators";
import { GroupsView, ObjectsView } from "./groups";
import { GrowthView } from "./growth";
import { HeapView } from "./heap";
import { ObjectView } from "./object";
import { RecordingView } from "./recording";
import { SearchView } from "./search";
import { SitesView } from "./sites";
import { SqlView } from "./sql";
import { ClassView, HolderView, SiteView } from "./subjects";
import { SurvivalView } from "./survival";
import { ThreadsView } from "./threads";
import { VerdictView } from "./verdict";
import { WasteView } from "./waste";

export interface View {
  Component: ComponentType;
  /** In the navigation. A view without one is reached by links. */
  title?: string;
  needs?: "trace" | "server" | "no server";
  /** It shows one state, which `[` and `]` change. */
  steps?: boolean;
}

const MoreView = () => <><Heading title="More" /><OpenHint what="single objects, the dominator tree, what cutting a field frees, threads, waste, SQL or every collection" /></>;

export const views = new Map<string, View>(Object.entries<View>({
  "": { Component: VerdictView, title: "Verdict" },
  growth: { Component: GrowthView, title: "Growth", needs: "trace" },
  diff: { Component: DiffView, title: "Diff", needs: "trace" },
  heap: { Component: HeapView, title: "Heap", steps: true },
  groups: { Component: GroupsView, title: "Groups", steps: isServed },
  dominators: { Component: DominatorsView, title: "Dominators", needs: "server", steps: true },
  cut: { Component: CutView, title: "What if", needs: "server", steps: true },
  threads: { Component: ThreadsView, title: "Threads", needs: "server", steps: true },
  waste: { Component: WasteView, title: "Waste", needs: "server", steps: true },
  sql: { Component: SqlView, title: "SQL", needs: "server", steps: true },
  survival: { Component: SurvivalView, title: "Survival", needs: "trace" },
  sites: { Component: SitesView, title: "Sites", needs: "trace" },
  recording: { Component: RecordingView, title: "Recording", needs: "trace" },
  more: { Component: MoreView, title: "More", needs: "no server" },
  search: { Component: SearchView, steps: isServed },
  class: { Component: ClassView, steps: isServed },
  holder: { Component: HolderView, steps: isServed },
  site: { Component: SiteView, steps: isServed },
  objects: { Component: ObjectsView, needs: "server", steps: true },
  object: { Component: ObjectView, steps: isServed },
}));

export const isOffered = ({ needs }: View, outline: Outline): boolean =>
  needs === undefined || { trace: !outline.is_dump, server: isServed, "no server": !isServed }[needs];

/** What to draw for a name from the address, which may be anything. */
export function viewNamed(name: string): View {
  const view = views.get(name);
  if (!view || (view.needs === "no server" && isServed)) return views.get("")!;
  return view.needs === "server" && !isServed ? views.get("more")! : view;
}
