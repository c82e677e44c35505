// What make_report() writes into the page. Sizes are in bytes.

/** An index into `data.names`. */
export type Name = number;
export interface Amount { objects: number; bytes: number }
export type Growth = [time_ns: number, bytes: number][];

export interface Caveat { kind: string; text: string }

/** The answer of `info`. */
export interface Info {
  jvm: string; jdk: number; collector: string; flags: string[]; started: string; attached: boolean;
  pointers: string; sites: "off" | "sampled" | "all"; sample_interval_bytes: number | null;
  duration_ns: number; collections: number; observations: number; file_bytes: number; gaps: { collection: number; reason: string }[];
  collector_pauses_ns: number; added_by_recorder_ns: number;
}

/** As in the answer of `why`. */
export interface Step { step: string; structure: string; class: string; id: number; strength: string; repeats: number }
/** A holder with the end of its path. */
export interface Route { label: string; freed_alone: Amount; skipped: number; steps: Step[] }
/** Part of a finding of `leaks`, and from `manner` on its words and what is drawn. */
export interface Leak {
  holders: string[]; class: string; objects: number; bytes: number; growth_bytes_per_s: number; from: string; to: string;
  sites: string[]; inserted_at: string[]; seconds_to_full: number | null;
  /** In `watch`: why it is no finding. */
  text?: string;
  manner: string; outlook: string; evidence_text: string; remarks: string[]; routes: Route[]; points: Growth;
}
export interface NoLeak { holder: string | null; reason: string; text: string; bytes: number; grew_steadily: boolean; points: Growth }
export interface Leaks {
  verdict: "leak" | "clean" | "inconclusive"; advice: string | null; out_of_memory: object | null; summary: string;
  finding_count: number; findings: Leak[]; watch: Leak[]; ruled_out: NoLeak[];
}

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
}

/** `advance` is from the previous cell's number; the two shares are in hundredths. */
export type Cell = [advance: number, space: number, reachable: number, other: number, commonest: Name];
export type TreeNode = [parent: number, type: Name, field: Name, objects: number, retained: number];
export interface Unheld { total: Amount; classes: [type: Name, objects: number, bytes: number][] }
export interface HeapState { map: Cell[]; tree: TreeNode[]; weakly_held: Unheld; garbage: Unheld }
/** `before` is left out where the heap is large. */
export interface Examined { index: number; cell_bytes: number; before: HeapState | null; after: HeapState }

/** What is reachable of a class or a holder, after each of `data.examined`. */
export interface Group { name: string; states: [objects: number, bytes: number][] }
export type DiffRow = [name: Name, born_objects: number, born_bytes: number, died_objects: number, died_bytes: number,
  survived_objects: number, survived_bytes: number, change_bytes: number, reachable_change_bytes: number];
/** `groups` are those that changed most. */
export interface Diff { born: Amount; died: Amount; survived: Amount; left_out: number; groups: DiffRow[] }
/** `diffs[later][earlier]`, both places in `data.examined`. */
export interface Groups { growth: Group[]; diffs: Diff[][] }

/** Part of a class's row of `stats`, with its `survival`. */
export interface Curve extends Amount {
  class: string; survived: Amount;
  survival: { age: number; percent_of_objects: number; percent_of_bytes: number }[];
}

/** The frames run from the outermost to the allocating one, and end with the class of the objects. */
export type Stack = [bytes: number, ...frames: Name[]];

export interface Data {
  name: string; caveats: Caveat[]; info: Info; leaks: Leaks; audit: Audit | null;
  collections: Collection[]; examined: Examined[]; classes: Groups; holders: Groups;
  survival: Curve[] | null; allocated_stacks: Stack[]; live_stacks: Stack[]; names: string[];
  /** The names that are platform code. */
  platform: Name[];
}

export const data: Data = JSON.parse(document.getElementById("data")!.textContent!);

/** The collections and the observations. */
export const pauseCount = data.info.collections + data.info.observations;

const byIndex = new Map(data.collections.map((each) => [each.index, each]));
/** Every examined collection is listed. */
export const collectionOf = (examined: Examined): Collection => byIndex.get(examined.index)!;
export const causeOf = (collection: Collection): string => (collection.requested_by_recorder ? "asked for by the recorder" : collection.cause);
export const endOf = (collection: Collection): number => collection.start_ns + collection.pause_ns;
const platformNames = new Set(data.platform.map((name) => data.names[name]));
export const isPlatform = (name: string): boolean => platformNames.has(name);
export const sum = (numbers: number[]): number => numbers.reduce((total, each) => total + each, 0);
