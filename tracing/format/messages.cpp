#include "tracing/format/messages.h"

#include <trace.capnp.h>

#include <algorithm>
#include <bit>

#include "tracing/format/flat_message.h"

namespace heapreel {
namespace {

void write_range(schema::Range::Builder out, Range range) {
  out.setBegin(raw(range.begin));
  out.setEnd(raw(range.end));
}

void write_ranges(capnp::List<schema::Range>::Builder out, const std::vector<Range>& ranges) {
  for (unsigned next = 0; next < ranges.size(); ++next) write_range(out[next], ranges[next]);
}

Range read_range(schema::Range::Reader in) { return {Address{in.getBegin()}, Address{in.getEnd()}}; }

void write_cost(schema::Header::Cost::Builder out, const RunCost& cost) {
  out.setCollections(cost.collections);
  out.setObservations(cost.observations);
  out.setForcedCollections(cost.forced_collections);
  out.setCollectorNs(cost.collector_ns);
  out.setRecorderNs(cost.recorder_ns);
  out.setLongestRecorderNs(cost.longest_recorder_ns);
}

RunCost read_cost(schema::Header::Cost::Reader in) {
  return {in.getCollections(), in.getObservations(), in.getForcedCollections(),
          in.getCollectorNs(), in.getRecorderNs(),   in.getLongestRecorderNs()};
}

/// Checks that ranges lie in the heap, in ascending order and apart.
class RangeSequence {
 public:
  explicit RangeSequence(const RunInfo& run) : rest_(run.reserved) {}

  Range next(Range range) {
    require_format(rest_.begin <= range.begin && range.begin <= range.end && range.end <= rest_.end &&
                       (raw(range.begin) | raw(range.end)) % word_bytes == 0,
                   "a range is out of order or outside the heap");
    rest_.begin = range.end;
    return range;
  }

 private:
  Range rest_;
};

std::vector<Range> read_ranges(capnp::List<schema::Range>::Reader in, const RunInfo& run) {
  RangeSequence sequence(run);
  std::vector<Range> ranges;
  for (const auto range : in) ranges.push_back(sequence.next(read_range(range)));
  return ranges;
}

/// `pause` is a builder of a collection, or of a skipped one.
template <typename Builder>
void write_phase(Builder pause, const CyclePhase& phase) {
  if (phase.cycle == 0) return;
  schema::Collection::Phase::Builder out = pause.initPhase();
  out.setCycle(phase.cycle);
  out.setName(phase.name);
  out.setIsFirst(phase.is_first);
  out.setRequestedByRecorder(phase.requested_by_recorder);
}

CyclePhase read_phase(schema::Collection::Phase::Reader in) {
  return {in.getCycle(), in.getName(), in.getIsFirst(), in.getRequestedByRecorder()};
}

}  // namespace

Chunk to_chunk(const SegmentHeader& header) {
  return build_message<schema::Header>({ChunkKind::header}, [&](schema::Header::Builder out) {
    const RunInfo& run = header.run;
    out.setRuntime(run.runtime);
    out.setRuntimeMajor(run.runtime_major);
    out.setCollector(run.collector);
    auto flags = out.initFlags(run.flags.size());
    for (unsigned next = 0; next < run.flags.size(); ++next) flags.set(next, run.flags[next]);
    out.setProcessId(run.process_id);
    out.setStartUnixNs(run.start_unix_ns);
    write_range(out.initReserved(), run.reserved);
    out.setAlignment(run.alignment);
    out.setReferenceBytes(run.reference_bytes);
    out.setPointers(raw(run.pointers));
    out.setSites(raw(run.sites));
    out.setSampleIntervalBytes(run.sample_interval_bytes);
    out.setAttached(run.attached);
    out.setFirstCollection(header.first_collection);
    out.setMainClass(run.main_class);
    out.setMaxMetaspaceBytes(run.max_metaspace_bytes);
    out.setMaxDirectBytes(run.max_direct_bytes);
    out.setMaxThreads(run.max_threads);
    out.setExitsOnOutOfMemory(run.exits_on_out_of_memory);
    out.setLight(run.light);
    out.setValueLength(run.value_length);
    out.setConcurrent(run.concurrent);
    write_cost(out.initEarlierCost(), header.earlier_cost);
  });
}

SegmentHeader read_segment_header(const Chunk& chunk) {
  return read_message<schema::Header>(chunk, [](schema::Header::Reader in) {
    RunInfo run{.runtime = in.getRuntime(),
                .runtime_major = in.getRuntimeMajor(),
                .collector = in.getCollector(),
                .process_id = in.getProcessId(),
                .start_unix_ns = in.getStartUnixNs(),
                .reserved = read_range(in.getReserved()),
                .alignment = in.getAlignment(),
                .reference_bytes = in.getReferenceBytes(),
                .pointers = checked_enum(in.getPointers(), PointerMode::live),
                .sites = checked_enum(in.getSites(), SiteMode::all),
                .sample_interval_bytes = in.getSampleIntervalBytes(),
                .attached = in.getAttached(),
                .main_class = in.getMainClass(),
                .max_metaspace_bytes = in.getMaxMetaspaceBytes(),
                .max_direct_bytes = in.getMaxDirectBytes(),
                .max_threads = in.getMaxThreads(),
                .exits_on_out_of_memory = in.getExitsOnOutOfMemory(),
                .light = in.getLight(),
                .value_length = in.getValueLength(),
                .concurrent = in.getConcurrent()};
    for (const auto flag : in.getFlags()) run.flags.emplace_back(flag);
    require_format(!run.reserved.empty() && run.reserved.bytes() <= max_heap_bytes &&
                       run.reserved.begin != Address::null && raw(run.reserved.begin) % word_bytes == 0,
                   "the heap is empty, misaligned or larger than 4 TiB");
    require_format(std::has_single_bit(run.alignment) && run.alignment >= 8 && run.alignment <= 256 &&
                       (run.reference_bytes == 4 || run.reference_bytes == 8),
                   "the alignment or the size of a reference is impossible");
    return SegmentHeader{std::move(run), in.getFirstCollection(), read_cost(in.getEarlierCost())};
  });
}

Chunk to_chunk(const Checkpoint& checkpoint, Side side) {
  return build_message<schema::Checkpoint>(
      {ChunkKind::checkpoint, side}, [&](schema::Checkpoint::Builder out) {
        auto spaces = out.initSpaces(checkpoint.spaces.size());
        for (unsigned next = 0; next < spaces.size(); ++next) {
          const Space& space = checkpoint.spaces[next];
          spaces[next].setKind(raw(space.kind));
          spaces[next].setBottom(raw(space.bottom));
          spaces[next].setTop(raw(space.top));
          spaces[next].setEnd(raw(space.end));
        }
        write_ranges(out.initUnused(checkpoint.unused.size()), checkpoint.unused);
        write_ranges(out.initDropped(checkpoint.dropped.size()), checkpoint.dropped);
        write_ranges(out.initUnmoved(checkpoint.unmoved.size()), checkpoint.unmoved);
        auto runs = out.initRuns(checkpoint.runs.size());
        for (unsigned next = 0; next < runs.size(); ++next) {
          const RunHeader& run = checkpoint.runs[next];
          write_range(runs[next].initRange(), run.range);
          runs[next].setPart(run.part);
          runs[next].setEntries(run.entries);
          runs[next].setObjects(run.objects.objects);
          runs[next].setObjectBytes(run.objects.bytes);
          runs[next].setRestated(run.restated);
        }
        out.setMovesComplete(checkpoint.moves_complete);
      });
}

Checkpoint read_checkpoint(const Chunk& chunk, const RunInfo& run) {
  return read_message<schema::Checkpoint>(chunk, [&](schema::Checkpoint::Reader in) {
    Checkpoint checkpoint{.unused = read_ranges(in.getUnused(), run),
                          .dropped = read_ranges(in.getDropped(), run),
                          .unmoved = read_ranges(in.getUnmoved(), run),
                          .moves_complete = in.getMovesComplete()};
    RangeSequence spaces(run);
    for (const auto space : in.getSpaces()) {
      const Range used = spaces.next({Address{space.getBottom()}, Address{space.getTop()}});
      const Range rest = spaces.next({used.end, Address{space.getEnd()}});
      checkpoint.spaces.push_back(
          {checked_enum(space.getKind(), SpaceKind::unknown), used.begin, used.end, rest.end});
    }
    RangeSequence runs(run);
    std::vector<std::uint32_t> parts;
    for (const auto stored : in.getRuns()) {
      const RunHeader header{runs.next(read_range(stored.getRange())),
                             stored.getPart(),
                             stored.getEntries(),
                             {stored.getObjects(), stored.getObjectBytes()},
                             stored.getRestated()};
      require_format(header.entries > 0 && header.entries <= header.range.bytes() / word_bytes &&
                         header.objects.objects <= header.entries &&
                         header.objects.bytes <= header.range.bytes(),
                     "a run's counts do not fit its range");
      parts.push_back(header.part);
      checkpoint.runs.push_back(header);
    }
    std::ranges::sort(parts);
    require_format(std::ranges::adjacent_find(parts) == parts.end(), "two runs have the same part");
    return checkpoint;
  });
}

Chunk to_chunk(const CollectionHeader& collection) {
  return build_message<schema::Collection>({ChunkKind::collection}, [&](schema::Collection::Builder out) {
    const CollectionInfo& info = collection.info;
    out.setKind(raw(info.kind));
    out.setCause(info.cause);
    out.setStartNs(info.start_ns);
    out.setPauseNs(info.pause_ns);
    out.setRecorderNs(info.recorder_ns);
    out.setRequestedByRecorder(info.requested_by_recorder);
    out.setScavenged(info.scavenged);
    out.setEvacuationFailed(info.evacuation_failed);
    out.setTenuringThreshold(info.tenuring_threshold ? static_cast<std::int32_t>(*info.tenuring_threshold)
                                                     : -1);
    out.setCommittedBytes(info.committed_bytes);
    out.setClassesLoaded(info.classes_loaded);
    out.setClassesInitialized(info.classes_initialized);
    out.setClassesUnloaded(info.classes_unloaded);
    out.setKeyframeBefore(collection.keyframe_before);
    out.setKeyframeAfter(collection.keyframe_after);
    out.setGap(collection.gap);
    out.setGarbagePointers(collection.garbage_pointers);
    out.setChunks(collection.chunks);
    out.setAtExit(info.at_exit);
    out.setMetaspaceBytes(info.metaspace_bytes);
    out.setDirectBytes(info.direct_bytes);
    out.setFirstId(raw(collection.first_id));
    out.setWriteTracking(raw(info.write_tracking));
    out.setReadAfterPause(info.read_after_pause);
    out.setWaitedNs(info.waited_ns);
    out.setLacksBefore(info.lacks_before);
    out.setUnreadBytes(info.unread_bytes);
    write_phase(out, info.phase);
    auto skipped = out.initSkipped(info.skipped.size());
    for (unsigned next = 0; next < skipped.size(); ++next) {
      skipped[next].setKind(raw(info.skipped[next].kind));
      skipped[next].setStartNs(info.skipped[next].start_ns);
      skipped[next].setPauseNs(info.skipped[next].pause_ns);
      skipped[next].setRecorderNs(info.skipped[next].recorder_ns);
      write_phase(skipped[next], info.skipped[next].phase);
    }
  });
}

CollectionHeader read_collection(const Chunk& chunk) {
  return read_message<schema::Collection>(chunk, [](schema::Collection::Reader in) {
    CollectionInfo info{.kind = checked_enum(in.getKind(), GcKind::concurrent),
                        .cause = in.getCause(),
                        .start_ns = in.getStartNs(),
                        .pause_ns = in.getPauseNs(),
                        .recorder_ns = in.getRecorderNs(),
                        .requested_by_recorder = in.getRequestedByRecorder(),
                        .scavenged = in.getScavenged(),
                        .evacuation_failed = in.getEvacuationFailed(),
                        .committed_bytes = in.getCommittedBytes(),
                        .classes_loaded = in.getClassesLoaded(),
                        .classes_initialized = in.getClassesInitialized(),
                        .classes_unloaded = in.getClassesUnloaded(),
                        .at_exit = in.getAtExit(),
                        .metaspace_bytes = in.getMetaspaceBytes(),
                        .direct_bytes = in.getDirectBytes(),
                        .write_tracking = checked_enum(in.getWriteTracking(), WriteTracking::off),
                        .read_after_pause = in.getReadAfterPause(),
                        .waited_ns = in.getWaitedNs(),
                        .lacks_before = in.getLacksBefore(),
                        .unread_bytes = in.getUnreadBytes(),
                        .phase = read_phase(in.getPhase())};
    for (const auto skipped : in.getSkipped()) {
      info.skipped.push_back({checked_enum(skipped.getKind(), GcKind::concurrent), skipped.getStartNs(),
                              skipped.getPauseNs(), skipped.getRecorderNs(), read_phase(skipped.getPhase())});
    }
    require_format(!info.lacks_before || !(in.getKeyframeBefore() || in.getKeyframeAfter()),
                   "a keyframe lacks its first checkpoint");
    info.cause_kind = cause_from(info.cause);
    if (in.getTenuringThreshold() >= 0) info.tenuring_threshold = in.getTenuringThreshold();
    return CollectionHeader{
        std::move(info),         in.getKeyframeBefore(), in.getKeyframeAfter(),    in.getGap(),
        in.getGarbagePointers(), in.getChunks(),         ObjectId{in.getFirstId()}};
  });
}

Chunk to_chunk(const TraceEnd& end) {
  return build_message<schema::End>({ChunkKind::end}, [&](schema::End::Builder out) {
    out.setDurationNs(end.duration_ns);
    out.setStopReason(end.stop_reason);
    out.setLacksLastState(end.lacks_last_state);
  });
}

Chunk to_chunk(const OutOfMemory& error) {
  return build_message<schema::OutOfMemory>({ChunkKind::out_of_memory},
                                            [&](schema::OutOfMemory::Builder out) {
                                              out.setResource(raw(error.resource));
                                              out.setAtNs(error.at_ns);
                                              out.setMessage(error.message);
                                            });
}

OutOfMemory read_out_of_memory(const Chunk& chunk) {
  return read_message<schema::OutOfMemory>(chunk, [](schema::OutOfMemory::Reader in) {
    return OutOfMemory{checked_enum(in.getResource(), Resource::other), in.getAtNs(), in.getMessage()};
  });
}

TraceEnd read_end(const Chunk& chunk) {
  return read_message<schema::End>(chunk, [](schema::End::Reader in) {
    return TraceEnd{in.getDurationNs(), in.getStopReason(), in.getLacksLastState()};
  });
}

}  // namespace heapreel
