#include "runtime/hotspot/z_heap.h"

#include <algorithm>
#include <atomic>
#include <bit>
#include <thread>

#include "runtime/hotspot/mappings.h"
#include "tracing/format/bits.h"

namespace heapreel::hotspot {
namespace {

constexpr std::uint64_t granule_bytes = std::uint64_t{1} << ZHeap::granule_shift;

/// A medium page takes a 32nd of the heap, up to 32 MiB, and has 8,192 units.
std::uint32_t medium_unit_of(std::uint64_t heap_bytes) {
  return std::bit_floor(std::clamp(heap_bytes / 32, granule_bytes, 16 * granule_bytes)) / 8192;
}

}  // namespace

ZHeap::ZHeap(const VmStructs& vm, Address collected_heap)
    : small_unit_bytes_(vm.flag("ObjectAlignmentInBytes").value_or(Flag{}).value),
      medium_unit_bytes_(medium_unit_of(vm.flag("MaxHeapSize").value_or(Flag{}).value)),
      ranges_have_sizes_(vm.has("ZVirtualMemory::_size")),
      page_type_(vm["ZPage::_type"]),
      page_sequence_(vm["ZPage::_seqnum"]),
      page_range_(vm["ZPage::_virtual"]),
      page_top_(vm["ZPage::_top"]),
      // Where the heap has partitions, a live map begins with the size of its segments.
      page_live_map_(page_top_ + (vm.has("ZPartition") ? 2 : 1) * word_bytes),
      forwarding_page_(vm["ZForwarding::_virtual"]),
      forwarding_shift_(vm["ZForwarding::_object_alignment_shift"]),
      forwarding_users_(vm["ZForwarding::_ref_count"]),
      forwarding_count_(vm["ZForwarding::_entries"] + vm["ZAttachedArrayForForwarding::_length"]),
      forwarding_bytes_(align_up(vm["ZForwarding"], word_bytes)) {
  const Address globals = vm.value("ZGlobalsForVMStructs::_instance_p");
  good_bits_ = load(globals + vm["ZGlobalsForVMStructs::_ZPointerLoadGoodMask"]);
  const std::uint64_t base =
      load<std::uint64_t>(load(globals + vm["ZGlobalsForVMStructs::_ZAddressOffsetMask"])) + 1;
  // Offsets can span terabytes, of which the JVM reserves about 16 times its heap.
  const std::vector<Mapping> mappings = mappings_in({Address{base}, Address{2 * base}});
  check_layout(std::has_single_bit(base) && !mappings.empty(), "ZGC's addresses");
  reserved_ = {Address{base},
               Address{std::min(2 * base, align_up(raw(mappings.back().range.end), granule_bytes))}};

  const Address z_heap = collected_heap + vm["ZCollectedHeap::_heap"];
  const Address table = z_heap + vm["ZHeap::_page_table"] + vm["ZPageTable::_map"];
  page_table_ = load(table + vm["ZGranuleMapForPageTable::_map"]);
  check_layout(load<std::uint64_t>(table) >= reserved_.bytes() / granule_bytes &&
                   vm["ZPageType::small"] == 0 && vm["ZPageType::large"] == 2,
               "ZGC's page table");
  find_generations(vm, collected_heap, z_heap);
  find_sizes(vm, z_heap + vm["ZHeap::_page_allocator"]);
}

// A generation begins with its number, the allocator, the page table and its own forwarding table, which has
// an entry for each granule. The old one comes first, and the young one right after it.
void ZHeap::find_generations(const VmStructs& vm, Address collected_heap, Address z_heap) {
  const Address table = z_heap + vm["ZHeap::_page_table"];
  const std::array<Address, 2> row{z_heap + vm["ZHeap::_page_allocator"], table};
  const std::uint64_t most_granules = load<std::uint64_t>(table + vm["ZPageTable::_map"]);
  std::array<Address, 2> rows{};
  for (Address at = table; at + 4 * word_bytes <= z_heap + vm["ZHeap"]; at += word_bytes) {
    const auto granules = load<std::uint64_t>(at + 2 * word_bytes);
    if (load<std::array<Address, 2>>(at) != row || granules < reserved_.bytes() / granule_bytes ||
        granules > most_granules)
      continue;
    const auto number = load<std::uint8_t>(Address{raw(at) - word_bytes});
    check_layout(number < 2 && rows.at(number) == Address::null, "ZGC's generations");
    rows.at(number) = at;
    forwarding_tables_.at(number) = load(at + 3 * word_bytes);
  }
  const auto [young, old] = rows;
  check_layout(old != Address::null && old < young, "ZGC's generations");

  // The phase comes soon after the set of pages to relocate, which is the last part to point back to its
  // generation. Earlier parts count workers, and could pass for it.
  const auto points_back = [](Address own_row, std::uint64_t offset) {
    return own_row - load(own_row + offset) == 2 * word_bytes;
  };
  std::uint64_t relocation_set = 0;
  for (std::uint64_t offset = 0; offset < young - old && young + offset < z_heap + vm["ZHeap"];
       offset += word_bytes) {
    if (points_back(young, offset) && points_back(old, offset)) relocation_set = offset;
  }
  constexpr std::uint64_t reach = 256;

  // The counts change in a pause, so this may take a few tries.
  const Address counts = collected_heap + vm["CollectedHeap::_total_collections"];
  for (int tries = 0; tries < 100; ++tries, std::this_thread::sleep_for(std::chrono::milliseconds(1))) {
    const auto [all, major] = load<std::array<std::uint32_t, 2>>(counts);
    const auto fits = [](Address place, std::uint32_t cycles) {
      const auto progress = load<ZProgress>(place);
      return progress.sequence == cycles + 1 &&
             (cycles == 0 ? progress.phase == ZPhase::relocating : progress.phase <= ZPhase::relocating);
    };
    std::vector<std::uint64_t> offsets;
    for (std::uint64_t offset = relocation_set; offset < relocation_set + reach; offset += word_bytes) {
      if (fits(young + offset, all) && fits(old + offset, major)) offsets.push_back(offset);
    }
    if (offsets.size() != 1) continue;
    progress_ = {young + offsets.front(), old + offsets.front()};
    return;
  }
  check_layout(false, "the phase of ZGC's generations");
}

void ZHeap::find_sizes(const VmStructs& vm, Address allocator) {
  if (!vm.has("ZPartition")) {
    used_ = {allocator + vm["ZPageAllocator::_used"]};
    capacity_ = {allocator + vm["ZPageAllocator::_capacity"]};
    return;
  }
  constexpr std::uint64_t partition_spacing = 4096;
  const Address first = load(allocator + vm["ZPageAllocator::_partitions"] + vm["ZPerNUMAZPartition::_addr"]);
  for (std::uint32_t node = 0; node < vm.value<std::uint32_t>("ZNUMA::_count"); ++node) {
    used_.push_back(first + node * partition_spacing + vm["ZPartition::_used"]);
    capacity_.push_back(first + node * partition_spacing + vm["ZPartition::_capacity"]);
  }
}

std::uint64_t ZHeap::sum(const std::vector<Address>& counters) {
  std::uint64_t total = 0;
  for (const Address counter : counters) total += load<std::uint64_t>(counter);
  return total;
}

// The generation and the age follow the type, a byte each. Eden is age 0.
ZPage ZHeap::read_page(Address page) const {
  const auto [size, generation, age] = load<std::array<std::uint8_t, 3>>(page + page_type_);
  const Address map = page + page_live_map_;
  ZPage read{.range = read_range(page + page_range_),
             .top = reserved_.begin + load<std::uint64_t>(page + page_top_),
             .size = ZPage::Size{size},
             .generation = generation == 0 ? ZGeneration::young : ZGeneration::old,
             .is_eden = age == 0,
             .live_map = {load<std::uint32_t>(map), load<std::uint64_t>(map + 2 * word_bytes),
                          load(map + 4 * word_bytes), load<std::uint64_t>(map + 5 * word_bytes)}};
  read.is_allocating = load<std::uint32_t>(page + page_sequence_) == progress(read.generation).sequence;
  read.unit_bytes = read.size == ZPage::Size::small ? small_unit_bytes_ : medium_unit_bytes_;
  return read;
}

// One generation frees its empty pages even while the other pauses. A page leaves the table before its memory
// is freed, so what was read counts if the page is still there afterwards.
std::vector<ZPage> ZHeap::pages() const {
  std::vector<ZPage> found;
  const auto* table = static_cast<const volatile Address*>(pointer_to(page_table_));
  for (std::uint64_t granule = 0; granule < reserved_.bytes() / granule_bytes; ++granule) {
    const Address page = table[granule];
    if (page == Address::null) continue;
    const ZPage read = read_page(page);
    std::atomic_thread_fence(std::memory_order_acquire);
    if (table[granule] != page || read.range.begin != reserved_.begin + granule * granule_bytes) continue;
    check_layout(
        read.range.begin <= read.top && read.top <= read.range.end && read.range.end <= reserved_.end,
        "a page of ZGC");
    found.push_back(read);
    granule += read.range.bytes() / granule_bytes - 1;
  }
  return found;
}

std::vector<ZForwarding> ZHeap::forwardings(ZGeneration generation) const {
  std::vector<ZForwarding> found;
  for (Address at = reserved_.begin; at < reserved_.end;) {
    const Address forwarding = forwarding_at(generation, at);
    if (forwarding == Address::null) {
      at += granule_bytes;
      continue;
    }
    const ZForwarding& read = found.emplace_back(read_forwarding(forwarding));
    check_layout(read.page.begin == at && at < read.page.end && std::has_single_bit(read.entry_count),
                 "a forwarding table of ZGC");
    at = read.page.end;
  }
  return found;
}

}  // namespace heapreel::hotspot
