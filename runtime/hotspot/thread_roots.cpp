#include "runtime/hotspot/thread_roots.h"

#include <algorithm>

#include "tracing/format/jvm_names.h"

namespace heapreel::hotspot {
namespace {

constexpr std::uint32_t longest_name = 1024;

/// The start of a JNIHandleBlock.
struct HandleBlock {
  std::array<Address, 32> handles;
  std::uint32_t top;
  Address next;
  Address last;
  Address outer_frame;
};

/// A part of an Arena, and the start of one of its chunks.
struct Arena {
  Address first;
  Address last;
  Address high_water;
  Address limit;
};
struct ArenaChunk {
  Address next;
  std::uint64_t bytes;
};

/// From the call stub's frame pointer. x86-64 exports it. AArch64 does not: this is from frame_aarch64.hpp.
std::uint64_t call_wrapper_offset(const VmStructs& vm) {
  constexpr const char* words = "frame::entry_frame_call_wrapper_offset";
  return vm.has(words) ? vm[words] * word_bytes : -8 * word_bytes;
}

}  // namespace

ThreadRoots::ThreadRoots(const Jvm& jvm, const KlassReader& reader, const JavaThreads& threads,
                         NameRegistry& names)
    : jvm_(jvm),
      threads_(threads),
      names_(names),
      code_(jvm),
      wrapper_in_frame_(call_wrapper_offset(vm_)),
      thread_name_(reader.offset_of(reader.well_known("Thread"), "name")),
      thread_id_(reader.offset_of(reader.well_known("Thread"), "tid")),
      string_value_(reader.offset_of(reader.well_known("String"), "value")),
      string_coder_(reader.offset_of(reader.well_known("String"), "coder")),
      reader_(reader) {
  object_handles_.push_back(vm_["JavaThread::_threadObj"]);
  for (const char* name :
       {"JavaThread::_vthread", "JavaThread::_jvmti_vthread", "JavaThread::_scopedValueCache"}) {
    if (vm_.has(name)) object_handles_.push_back(vm_[name]);
  }
  check_layout(vm_["JNIHandleBlock::_top"] == offsetof(HandleBlock, top) &&
                   vm_["JNIHandleBlock::_next"] == offsetof(HandleBlock, next),
               "JNI's local references");
}

std::vector<Address> ThreadRoots::add(const RootSink& sink) const {
  std::vector<Address> own_slots;
  for (const Address thread : threads_.list()) {
    const ThreadId id = identify(thread);
    for (const std::uint64_t handle : object_handles_) {
      const Address slot = load(thread + handle);
      const RootKind kind = handle == object_handles_.front() ? RootKind::thread : RootKind::vm_handle;
      if (slot != Address::null &&
          sink.add({.thread = id, .kind = kind}, slot, load_handle(jvm_.encoding, slot)))
        own_slots.push_back(slot);
    }
    add_jni_locals(sink, id, load(thread + active_handles_));
    add_handle_area(sink, id, thread);
    const RootEvent field{.thread = id, .kind = RootKind::vm_handle, .certain = false};
    sink.add_all(field, {thread, thread + buffer_});
    sink.add_all(field, {thread + buffer_ + buffer_bytes_, thread + thread_bytes_});
    add_frames(sink, id, thread);
  }
  std::ranges::sort(own_slots);
  return own_slots;
}

ThreadId ThreadRoots::identify(Address thread) const {
  const Address handle = load(thread + object_handles_.front());
  const Address object = handle == Address::null ? Address::null : load_handle(jvm_.encoding, handle);
  if (object == Address::null) return ThreadId::none;
  const auto id = load<std::uint64_t>(object + thread_id_);
  const Address name = load_reference(jvm_.encoding, object + thread_name_);
  return id == 0 || name == Address::null ? ThreadId::none : names_.thread(id, text_of(name));
}

std::string ThreadRoots::text_of(Address string) const {
  const Address array = load_reference(jvm_.encoding, string + string_value_);
  const Address bytes = array + ArrayLayout(reader_.layout_helper(jvm_.klass_of(array))).header_bytes;
  const bool is_utf16 = load<std::uint8_t>(string + string_coder_) != 0;
  std::u16string text(
      std::min(longest_name, load<std::uint32_t>(array + jvm_.encoding.length_offset) >> (is_utf16 ? 1 : 0)),
      0);
  for (std::size_t index = 0; index < text.size(); ++index) {
    text[index] = is_utf16 ? load<char16_t>(bytes + 2 * index) : load<std::uint8_t>(bytes + index);
  }
  return from_utf16(text);
}

void ThreadRoots::add_jni_locals(const RootSink& sink, ThreadId id, Address block) const {
  for (; block != Address::null; block = load(block + offsetof(HandleBlock, outer_frame))) {
    for (Address part = block; part != Address::null; part = load(part + offsetof(HandleBlock, next))) {
      const auto top = load<std::uint32_t>(part + offsetof(HandleBlock, top));
      check_layout(top <= HandleBlock().handles.size(), "JNI's local references");
      sink.add_all({.thread = id, .kind = RootKind::jni_local}, {part, part + top * word_bytes});
      if (top < HandleBlock().handles.size()) break;
    }
  }
}

// A call from native code into Java sets the caller's local references aside, in a JavaCallWrapper that the
// call stub's frame points to. The return address that leads there may be stale, so nothing on the way is
// trusted.
void ThreadRoots::add_saved_jni_locals(const RootSink& sink, ThreadId id, Address thread,
                                       Address return_slot) const {
  constexpr int most_blocks = 1 << 16;
  const Range frames = threads_.frames(thread);
  const auto follow = [&](Address slot) {
    return frames.contains(slot) && frames.contains(slot + word_bytes) ? load(slot) : Address::null;
  };
  const Address wrapper = follow(follow(Address{raw(return_slot) - word_bytes}) + wrapper_in_frame_);
  if (follow(wrapper) != thread) return;
  Address outer{};
  Address place = follow(wrapper + word_bytes);
  bool begins_frame = true;
  for (int blocks = 0; blocks < most_blocks; ++blocks) {
    const std::optional<HandleBlock> block = jvm_.safe.read<HandleBlock>(place);
    if (!block || block->top > block->handles.size()) return;
    for (std::uint32_t index = 0; index < block->top; ++index) {
      sink.add({.thread = id, .kind = RootKind::jni_local, .certain = false}, place + index * word_bytes,
               block->handles.at(index));
    }
    if (begins_frame) outer = block->outer_frame;
    begins_frame = block->top < block->handles.size() || block->next == Address::null;
    place = begins_frame ? outer : block->next;
  }
}

void ThreadRoots::add_handle_area(const RootSink& sink, ThreadId id, Address thread) const {
  const auto arena = load<Arena>(load(thread + handle_area_) + jvm_.release.arena_first_chunk);
  if (arena.last == Address::null) return;
  const std::uint64_t header = arena.limit - arena.last - load<ArenaChunk>(arena.last).bytes;
  check_layout(header <= 4 * word_bytes && arena.high_water <= arena.limit, "a thread's handles");
  for (Address chunk = arena.first;; chunk = load<ArenaChunk>(chunk).next) {
    const Address end =
        chunk == arena.last ? arena.high_water : chunk + header + load<ArenaChunk>(chunk).bytes;
    sink.add_all({.thread = id, .kind = RootKind::vm_handle}, {chunk + header, end});
    if (chunk == arena.last) return;
  }
}

void ThreadRoots::add_frames(const RootSink& sink, ThreadId id, Address thread) const {
  const Range frames = threads_.frames(thread);
  const RootEvent kind{.thread = id, .kind = RootKind::stack, .certain = false};
  const Encoding& encoding = jvm_.encoding;
  std::vector<Address> return_slots;
  std::vector<Range> tables;
  // On x86-64 the top frame's return address lies just below it. On AArch64 only the thread's anchor has it.
  if (!frames.empty()) {
    for (const Address slot : {Address{raw(frames.begin) - word_bytes}, thread + last_pc_})
      tables.push_back(code_.references(load(slot)));
  }
  for (Address slot = frames.begin; slot < frames.end; slot += word_bytes) {
    const Address word = load(slot);
    if (word == call_stub_return_) {
      return_slots.push_back(slot);
    } else if (code_.contains(word)) {
      tables.push_back(code_.references(word));
    } else if (!sink.add(kind, slot, word) && encoding.reference_bytes == 4) {
      for (const Address half : {slot, slot + 4}) sink.add(kind, half, load_reference(encoding, half));
    }
  }
  for (const Range table : RangeSet(std::move(tables))) sink.add_all(kind, table);
  for (const Address slot : return_slots) add_saved_jni_locals(sink, id, thread, slot);
}

}  // namespace heapreel::hotspot
