# The messages of a heapreel trace. Each chunk holds one, as a single segment with no segment table.
# docs/trace-format.md describes the framing and the packed columns.
# Enumerations are stored as numbers, in the order of the C++ enumeration of the same name.
@0xd1c5a7e3b90f4a61;

using Cxx = import "/capnp/c++.capnp";
$Cxx.namespace("heapreel::schema");

struct Range {
  begin @0 :UInt64;
  end @1 :UInt64;
}

struct Header {
  # The first chunk of every segment.
  runtime @0 :Text;
  runtimeMajor @1 :UInt32;
  collector @2 :Text;
  flags @3 :List(Text);
  processId @4 :UInt64;
  startUnixNs @5 :UInt64;
  reserved @6 :Range;            # At most 4 TiB; begins at a multiple of 8.
  alignment @7 :UInt32;          # A power of two from 8 to 256.
  referenceBytes @8 :UInt32;     # 4 or 8.
  pointers @9 :UInt8;            # PointerMode
  sites @10 :UInt8;              # SiteMode
  sampleIntervalBytes @11 :UInt64;
  attached @12 :Bool;
  firstCollection @13 :UInt64;   # How many collections the earlier segments held.
  # Since format 2. A limit of 0 is unknown, or there is none.
  mainClass @14 :Text;
  maxMetaspaceBytes @15 :UInt64;
  maxDirectBytes @16 :UInt64;
  maxThreads @17 :UInt64;
  exitsOnOutOfMemory @18 :Bool;
  earlierCost @19 :Cost;         # Of the earlier segments, which may have been dropped.
  light @20 :Bool;               # Most collections are skipped, and objects that die young are left out.
  valueLength @21 :UInt32;       # The most characters recorded of a string; 0 if the trace holds no program data.
  concurrent @22 :Bool;          # The collector moves objects while the program runs. The trace is light.

  struct Cost {
    collections @0 :UInt64;
    observations @1 :UInt64;
    forcedCollections @2 :UInt64;
    collectorNs @3 :UInt64;
    recorderNs @4 :UInt64;
    longestRecorderNs @5 :UInt64;
  }
}

struct Names {
  # Additions to the catalog. A segment repeats the earlier names that are still in use.
  # In format 1, each list continues from its `first` id.
  firstClass @0 :UInt32;
  classes @1 :List(Class);
  firstLoader @2 :UInt32;
  loaders @3 :List(Text);
  firstMethod @4 :UInt32;
  methods @5 :List(Method);
  firstSite @6 :UInt32;
  sites @7 :List(List(Frame));
  threads @8 :List(Thread);      # In ascending order of id. A known id is a thread that was renamed.
  # Since format 2: the id of each entry, ascending and below 2^24 - 1. An id that is skipped was unloaded.
  classIds @9 :List(UInt32);
  loaderIds @10 :List(UInt32);
  methodIds @11 :List(UInt32);
  siteIds @12 :List(UInt32);

  struct Class {
    name @0 :Text;
    shape @1 :UInt8;             # Shape
    super @2 :UInt32;            # An earlier class, or 0xffffffff.
    loader @3 :UInt32;           # Or 0xffffffff.
    baseBytes @4 :UInt32;        # At least 8.
    elementBytes @5 :UInt32;     # 0 for an instance, 8 for a shape with a tail.
    fields @6 :List(Field);
    staticFields @7 :List(Field);
    referentStrength @8 :UInt8;  # Strength
    filler @9 :UInt8;            # Filler
  }
  struct Field {
    name @0 :Text;
    declaredBy @1 :UInt32;       # This class or an earlier one.
    role @2 :UInt8;              # FieldRole
  }
  struct Method {
    className @0 :Text;
    name @1 :Text;
    sourceFile @2 :Text;
  }
  struct Frame {
    method @0 :UInt32;
    line @1 :UInt32;
  }
  struct Thread {
    id @0 :UInt32;
    name @1 :Text;
    runtimeId @2 :UInt64;
  }
}

struct Checkpoint {
  # How the heap differs from the previous checkpoint. Every list is in ascending order of address.
  spaces @0 :List(Space);
  unused @1 :List(Range);        # Inside a space's used part, but not yet given to an object.
  dropped @2 :List(Range);       # The runs in these are gone.
  unmoved @3 :List(Range);       # Dropped and described anew, but no object was moved into them.
  runs @4 :List(Run);
  movesComplete @5 :Bool;        # An object of a new run that has no source is a filler.

  struct Space {
    kind @0 :UInt8;              # SpaceKind
    bottom @1 :UInt64;
    top @2 :UInt64;
    end @3 :UInt64;
  }
  struct Run {
    range @0 :Range;
    part @1 :UInt32;             # Of its shapes, slots and sources chunks. No other run has it.
    entries @2 :UInt32;          # Objects and stretches of dead space.
    objects @3 :UInt32;
    objectBytes @4 :UInt64;
    restated @5 :Bool;           # Its objects were there before: in an earlier segment, or before recording.
  }
}

struct Columns {
  # Every chunk of bulk events. The chunk's kind says what the columns are.
  columns @0 :List(Data);
}

struct Collection {
  # Ends a collection's chunks, which count only once this is written.
  kind @0 :UInt8;                # GcKind
  cause @1 :Text;
  startNs @2 :UInt64;
  pauseNs @3 :UInt64;
  recorderNs @4 :UInt64;
  requestedByRecorder @5 :Bool;
  scavenged @6 :Bool;
  evacuationFailed @7 :Bool;
  tenuringThreshold @8 :Int32;   # Negative if unknown.
  committedBytes @9 :UInt64;
  classesLoaded @10 :UInt32;
  classesInitialized @11 :UInt32;
  classesUnloaded @12 :UInt32;
  keyframeBefore @13 :Bool;      # That checkpoint describes the whole heap.
  keyframeAfter @14 :Bool;
  gap @15 :Text;                 # Why no identity carries over to this collection; empty if it does.
  garbagePointers @16 :Bool;     # False if new young runs have no slots chunk.
  chunks @17 :UInt32;            # How many chunks lie between the previous collection and this one.
  # Since format 2.
  atExit @18 :Bool;
  metaspaceBytes @19 :UInt64;    # 0 if unknown.
  directBytes @20 :UInt64;       # 0 if unknown.
  firstId @21 :UInt64;           # Unless 0, every run of this collection reserves an id for each word, from here on.
  writeTracking @22 :UInt8;      # WriteTracking
  readAfterPause @23 :Bool;      # Eden was read while the program ran on.
  waitedNs @24 :UInt64;          # Of recorderNs: waiting until the previous collection's eden had been read.
  lacksBefore @25 :Bool;         # It has only a second checkpoint, which follows on the previous collection's.
  unreadBytes @26 :UInt64;       # Of eden, in this and the skipped collections, that no run describes.
  skipped @27 :List(Skipped);    # Since the previous collection, earliest first.
  phase @28 :Phase;              # Only under a concurrent collector.

  struct Phase {
    cycle @0 :UInt32;            # From 1.
    name @1 :Text;
    isFirst @2 :Bool;            # Of the pauses of its cycle that the recorder saw.
    requestedByRecorder @3 :Bool;
  }
  struct Skipped {
    # A pause of the collector that has no checkpoints.
    kind @0 :UInt8;              # GcKind
    startNs @1 :UInt64;
    pauseNs @2 :UInt64;
    recorderNs @3 :UInt64;
    phase @4 :Phase;
  }
}

struct OutOfMemory {
  # The first OutOfMemoryError of a resource. It is no part of a collection, and every later segment repeats it.
  resource @0 :UInt8;            # Resource
  atNs @1 :UInt64;
  message @2 :Text;
}

struct End {
  # The last chunk of a recording's last segment.
  durationNs @0 :UInt64;
  stopReason @1 :Text;           # Empty if recording lasted as long as was asked.
  lacksLastState @2 :Bool;       # The recorder tried to observe the heap as it stopped, and could not.
}
