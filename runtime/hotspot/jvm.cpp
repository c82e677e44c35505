#include "runtime/hotspot/jvm.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>

#include "runtime/capture/object_reader.h"
#include "runtime/hotspot/object_header.h"
#include "runtime/hotspot/z_references.h"
#include "tracing/format/messages.h"

namespace heapreel::hotspot {
namespace {

// The only flags that a trace holds, besides G1's pause goal.
constexpr std::array recorded_flags = {"InitialHeapSize",
                                       "MaxHeapSize",
                                       "NewSize",
                                       "MaxNewSize",
                                       "NewRatio",
                                       "SurvivorRatio",
                                       "TargetSurvivorRatio",
                                       "MaxTenuringThreshold",
                                       "PretenureSizeThreshold",
                                       "G1HeapRegionSize",
                                       "ParallelGCThreads",
                                       "ObjectAlignmentInBytes",
                                       "UseCompressedOops",
                                       "UseCompressedClassPointers",
                                       "UseCompactObjectHeaders",
                                       "UseAdaptiveSizePolicy",
                                       "UseStringDeduplication",
                                       "ScavengeBeforeFullGC",
                                       "DisableExplicitGC",
                                       "ExplicitGCInvokesConcurrent"};

CollectorName collector_of(const VmStructs& vm) {
  if (vm.is_on("UseG1GC")) return CollectorName::g1;
  if (vm.is_on("UseSerialGC")) return CollectorName::serial;
  if (vm.is_on("UseParallelGC")) {
    if (vm.is_on("UseNUMA")) throw Unsupported("the Parallel collector is not supported with -XX:+UseNUMA");
    return CollectorName::parallel;
  }
  if (vm.is_on("UseZGC")) {
    // JDK 21 has both kinds, and later releases only the generational one.
    if (!vm.has("ZGlobalsForVMStructs::_ZPointerLoadGoodMask"))
      throw Unsupported("non-generational ZGC is not supported: use JDK 21 or 25, or another collector");
    if (vm.flag("ZGenerational") && !vm.is_on("ZGenerational"))
      throw Unsupported("non-generational ZGC is not supported: add -XX:+ZGenerational");
    return CollectorName::z;
  }
  if (vm.is_on("UseShenandoahGC")) {
    const char* mode = vm.is_on("ShenandoahCardBarrier")    ? "generational"
                       : vm.is_on("ShenandoahIUBarrier")    ? "iu"
                       : !vm.is_on("ShenandoahSATBBarrier") ? "passive"
                                                            : nullptr;
    // Its extra pauses cannot be told from degenerated collections.
    if (vm.is_on("VerifyAfterGC")) throw Unsupported("Shenandoah is not supported with -XX:+VerifyAfterGC");
    if (mode == nullptr) return CollectorName::shenandoah;
    throw Unsupported(
        fmt::format("Shenandoah's {} mode is not supported: use -XX:ShenandoahGCMode=satb", mode));
  }
  throw Unsupported(fmt::format("{} is not supported: use G1, Parallel, Serial, ZGC or Shenandoah",
                                vm.is_on("UseEpsilonGC") ? "Epsilon" : "this collector"));
}

}  // namespace

Jvm::Jvm(const void* inside)
    : vm(inside),
      release(release_of(vm)),
      collector(collector_of(vm)),
      heap(vm.value("Universe::_collectedHeap")) {
  const Address reserved = heap + vm["CollectedHeap::_reserved"];
  const Address begin = load(reserved + vm["MemRegion::_start"]);
  encoding.reserved = {begin,
                       begin + load<std::uint64_t>(reserved + vm["MemRegion::_word_size"]) * word_bytes};
  if (collector == CollectorName::z) {
    const ZHeap z_heap(vm, heap);
    encoding.reserved = z_heap.reserved();
    decoder = std::make_unique<ZReferences>(z_heap);
    encoding.decoder = decoder.get();
    encoding.marks_unfinished_arrays = true;
  }
  encoding.alignment = vm.flag("ObjectAlignmentInBytes").value_or(Flag{}).value;
  check_layout(
      std::has_single_bit(encoding.alignment) && !encoding.reserved.empty() && raw(begin) % 4096 == 0,
      "the heap's bounds");
  if (encoding.reserved.bytes() > max_heap_bytes)
    throw Unsupported("a heap of more than 4 TiB is not supported");

  if (vm.is_on("UseCompressedOops")) {
    encoding.reference_bytes = 4;
    encoding.reference_base =
        vm.value<std::uint64_t>("CompressedOops::_narrow_oop._base|CompressedOops::_base");
    encoding.reference_shift =
        vm.value<std::uint32_t>("CompressedOops::_narrow_oop._shift|CompressedOops::_shift");
  }
  if (vm.is_on("UseCompressedClassPointers")) {
    klass_base = vm.value<std::uint64_t>(
        "CompressedKlassPointers::_narrow_klass._base|CompressedKlassPointers::_base");
    klass_shift = vm.value<std::uint32_t>(
        "CompressedKlassPointers::_narrow_klass._shift|CompressedKlassPointers::_shift");
  }
  encoding.class_spacing_shift = klass_shift < 8 ? 8 - klass_shift : 0;
  set_header_layout(encoding, vm.is_on("UseCompactObjectHeaders")      ? ClassPointer::in_mark_word
                              : vm.is_on("UseCompressedClassPointers") ? ClassPointer::compressed
                                                                       : ClassPointer::wide);
}

Address Jvm::klass_of(Address object) const { return klass_of_key(class_key(encoding, object)); }

Address Jvm::counter(std::string_view name) const {
  const Address prologue = vm.is_on("UsePerfData") ? vm.value("PerfMemory::_prologue") : Address::null;
  if (prologue == Address::null) return Address::null;
  const auto field = [&](Address base, const char* field_name) {
    return load<std::uint32_t>(base + vm[field_name]);
  };
  Address entry = prologue + field(prologue, "PerfDataPrologue::entry_offset");
  for (std::uint32_t left = field(prologue, "PerfDataPrologue::num_entries"); left > 0; --left) {
    if (static_cast<const char*>(pointer_to(entry + field(entry, "PerfDataEntry::name_offset"))) == name) {
      return entry + field(entry, "PerfDataEntry::data_offset");
    }
    entry += field(entry, "PerfDataEntry::entry_length");
  }
  return Address::null;
}

RunInfo Jvm::describe() const {
  constexpr std::array collector_names = {"Serial", "Parallel", "G1", "ZGC", "Shenandoah"};
  const std::string_view version = vm.value<const char*>("Abstract_VM_Version::_s_internal_vm_info_string");
  RunInfo run{.runtime = fmt::format("{} {}", version.substr(0, version.find(" (")),
                                     vm.value<const char*>("Abstract_VM_Version::_s_vm_release")),
              .runtime_major = release.major,
              .collector = collector_names.at(raw(collector)),
              .reserved = encoding.reserved,
              .alignment = encoding.alignment,
              .reference_bytes = encoding.reference_bytes};
  const auto number = [&](const char* name) { return vm.flag(name).value_or(Flag{}).value; };
  // Without a limit it is nearly 2^64.
  if (number("MaxMetaspaceSize") < std::uint64_t{1} << 62)
    run.max_metaspace_bytes = number("MaxMetaspaceSize");
  run.max_direct_bytes =
      number("MaxDirectMemorySize") != 0 ? number("MaxDirectMemorySize") : number("MaxHeapSize");
  run.concurrent = is_concurrent();
  run.exits_on_out_of_memory = vm.is_on("ExitOnOutOfMemoryError") || vm.is_on("CrashOnOutOfMemoryError");
  for (const char* name : recorded_flags) {
    const std::optional<Flag> flag = vm.flag(name);
    if (!flag) continue;
    run.flags.push_back(flag->is_switch ? fmt::format("-XX:{}{}", flag->value != 0 ? '+' : '-', name)
                                        : fmt::format("-XX:{}={}", name, flag->value));
  }
  if (vm.is_on("UseG1GC"))
    run.flags.push_back(fmt::format("-XX:MaxGCPauseMillis={}", number("MaxGCPauseMillis")));
  return run;
}

}  // namespace heapreel::hotspot
