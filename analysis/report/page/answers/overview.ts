// What make_report() gathers: the file of `report` holds it, and `open` sends it. Sizes are in bytes.

/** An index into `names`. */
export type Name = number;
export interface Named { names: string[]; /** The names that are platform code. */ platform: Name[] }
export interface Amount { objects: number; bytes: number }
export type Growth = [time_ns: number, bytes: number][];

export interface Caveat { kind: string; text: string }

/** The answer of `info` for a trace. */
export interface Info {
  jvm: string; jdk: number; collector: string; flags: string[]; started: string; attached: boolean; light: boolean;
  pointers: string; sites: "off" | "sampled" | "all"; sample_interval_bytes: number | null;
  duration_ns: number; collections: number; observations: number; file_bytes: number; gaps: { collection: number; reason: string }[];
  collector_pauses_ns: number; added_by_recorder_ns: number;
}
/** The same for a dump. */
export interface DumpInfo { format: string; total: Amount; layout: string; classes: number; threads: number; roots: number }

/** As in the answer of `why`. */
export interface Step { step: string; structure: string; class: string; id: number; strength: string; repeats: number }
/** A holder with the end of its path. */
export interface Route { holder: string; label: string; freed_alone: Amount; skipped: number; steps: Step[] }
export interface Keys { samples: string[]; pattern: string | null; source: string; read: number; matching: number }

/** What a finding and a suspect have in common. */
export interface Held {
  holders: string[]; class: string; objects: number; bytes: number; has_other_holders: boolean; keys?: Keys | null; routes: Route[];
}
/** Part of a finding of `leaks`, and from `manner` on its words and what is drawn. */
export interface Leak extends Held {
  growth_bytes_per_s: number; from: string; to: string; seconds_to_full: number | null;
  sites: string[]; sites_are_of_class: boolean; inserted_at: string[];
  /** In `watch`: why it is no finding. */
  text?: string;
  manner: string; outlook: string; evidence_text: string; remarks: string[]; points: Growth;
}
export interface NoLeak { holder: string | null; reason: string; text: string; bytes: number; grew_steadily: boolean; points: Growth }
export interface Leaks {
  verdict: "leak" | "clean" | "inconclusive"; advice: string | null; out_of_memory: object | null; summary: string;
  finding_count: number; findings: Leak[]; watch: Leak[]; ruled_out: NoLeak[];
}

export interface Suspect extends Held {
  structure: string | null; entries: number; pattern: string | null; outside_heap: string | null; bounded: string | null;
  thread: { name: string; holds: boolean; threads: number; frames: string[]; holding_frame: number | null } | null;
}
/** Part of the answer of `leaks` on a dump. */
export interface Suspects { doubt: string; live: Amount; suspects: Suspect[] }

export interface Finding {
  kind: string; is_fault: boolean; bytes: number; pause_ns: number; first: number; last: number;
  classes: string[]; class_bytes: number[]; sites: string[]; site_bytes: number[]; evidence: string; advice: string;
  field: string | null; dead_object: number | null; dead_class: string | null;
}
/** Part of the answer of `audit`. */
export interface Audit { findings: Finding[]; safety: { checked: number; violations: number } }

/** In the order of SpaceKind. */
export const spaceNames = ["eden", "survivor", "old", "humongous", "archive", "unknown"];

/** Part of a row of `gcs`, and from `allocated_so_far` on what the timeline adds. */
export interface Collection {
  index: number; kind: string; cause: string; start_ns: number; pause_ns: number; requested_by_recorder: boolean;
  promoted: Amount; before: Amount; after: Amount;
  allocated_so_far: number;
  /** Held strongly or softly afterwards, where the audit says so. */
  live: number | null;
  /** The bytes in use, as in `spaceNames`. */
  spaces: [before: number[], after: number[]];
  /** A light trace may have only the state after a collection. */
  has_before: boolean;
  /** The pauses since the previous state that a light trace has no state for. */
  skipped: [kind: string, start_ns: number, pause_ns: number][];
}

/** `advance` is from the previous cell's number; the two shares are in hundredths. */
export type Cell = [advance: number, space: number, reachable: number, other: number, commonest: Name];
export type TreeNode = [parent: number, type: Name, field: Name, objects: number, retained: number];
export interface Unheld { total: Amount; classes: [type: Name, objects: number, bytes: number][] }
/** One state, as it is drawn. A dump has no map. */
export interface Picture { cell_bytes: number; map: Cell[]; tree: TreeNode[]; weakly_held: Unheld; garbage: Unheld }
/** `before` is left out where the heap is large. */
export interface Examined { index: number; before: Picture | null; after: Picture }

/** What is reachable of a class or a holder, after each of `examined`. */
export interface Course { name: string; states: [objects: number, bytes: number][] }
export type DiffRow = [name: Name, born_objects: number, born_bytes: number, died_objects: number, died_bytes: number,
  survived_objects: number, survived_bytes: number, change_bytes: number, reachable_change_bytes: number];
/** `groups` are those that changed most. */
export interface HeldDiff { born: Amount; died: Amount; survived: Amount; left_out: number; groups: DiffRow[] }
/** `diffs[later][earlier]`, both places in `examined`. With a server there are none. */
export interface Courses { growth: Course[]; diffs: HeldDiff[][] }

/** Part of a class's row of `stats`, with its `survival`. */
export interface Curve extends Amount {
  class: string; survived: Amount;
  survival: { age: number; percent_of_objects: number; percent_of_bytes: number }[];
}

/** The frames run from the outermost to the allocating one, and end with the class of the objects. */
export type Stack = [bytes: number, ...frames: Name[]];

/** The reachable objects of one state, by two classifiers each. With a server there are no tables. */
export interface Links {
  state: string | null;
  tables: { by: string[]; left_out: number; groups: [objects: number, bytes: number, ...labels: Name[]][] }[];
}

interface Common extends Named {
  name: string; caveats: Caveat[]; links: Links;
  /** Whether the input has values of the program, and if so whether this page may show them. */
  values: "none" | "held" | "left_out";
}

export interface TraceOverview extends Common {
  info: Info; leaks: Leaks; audit: Audit | null;
  /** Of the time in which the program ran or the collector paused it, as the audit counts. */
  pause_share: number;
  collections: Collection[]; examined: Examined[]; classes: Courses; holders: Courses;
  survival: Curve[] | null; allocated_stacks: Stack[]; live_stacks: Stack[];
}
export interface DumpOverview extends Common { dump: DumpInfo; suspects: Suspects; /** With a server, it is asked for. */ picture?: Picture }
export type Overview = TraceOverview | DumpOverview;

export const isTrace = (overview: Overview): overview is TraceOverview => "leaks" in overview;
export const collectionNumbered = (trace: TraceOverview, index: number): Collection | undefined =>
  trace.collections.find((each) => each.index === index);
/** Every examined collection is listed. */
export const examinedCollections = (trace: TraceOverview): Collection[] =>
  trace.examined.map((each) => collectionNumbered(trace, each.index)!);
export const causeOf = (collection: Collection): string => (collection.requested_by_recorder ? "asked for by the recorder" : collection.cause);
export const endOf = (collection: Collection): number => collection.start_ns + collection.pause_ns;
export const reachableIn = (picture: Picture): Amount => ({ objects: picture.tree[0][3], bytes: picture.tree[0][4] });
