#include "tracing/write/background_writer.h"

#include <condition_variable>
#include <deque>
#include <mutex>
#include <optional>
#include <stdexcept>
#include <variant>

#include "tracing/write/quiet_thread.h"

namespace heapreel {

class BackgroundWriter::Queue {
 public:
  struct NewSegment {};
  using Item = std::variant<NewSegment, Chunk, SealedChunk, CollectionHeader, OutOfMemory, TraceEnd>;
  using Items = std::deque<std::pair<Item, std::size_t>>;  ///< Each with its bytes.

  Queue(TraceWriter writer, WriterLimits limits, std::function<void(const std::string&)> on_failure)
      : writer_(std::move(writer)), limits_(limits), on_failure_(std::move(on_failure)) {
    items_.emplace_back(NewSegment{}, 0);
  }

  bool begin_collection(bool may_begin_segment) {
    const std::lock_guard lock(mutex_);
    throw_if_failed();
    in_pause_ = true;
    deadline_.reset();
    const bool is_first = std::exchange(before_first_collection_, false);
    if (!may_begin_segment || !std::exchange(segment_is_due_, false)) return is_first;
    items_.emplace_back(NewSegment{}, 0);
    segment_is_queued_ = true;
    return true;
  }

  bool is_segment_due() {
    const std::lock_guard lock(mutex_);
    return segment_is_due_;
  }

  void hold() {
    const std::lock_guard lock(mutex_);
    held_.emplace();
  }

  Items take_held() {
    const std::lock_guard lock(mutex_);
    return std::exchange(held_, {}).value_or(Items());
  }

  bool is_full() {
    const std::lock_guard lock(mutex_);
    return bytes_ >= limits_.queue_bytes;
  }

  void push(Item item, std::size_t bytes) {
    std::unique_lock lock(mutex_);
    if (held_ && !std::holds_alternative<OutOfMemory>(item)) {
      held_->emplace_back(std::move(item), bytes);
      return;
    }
    const auto has_room = [&] { return bytes_ < limits_.queue_bytes * 3 / 2 || !failure_.empty(); };
    if (!has_room()) {
      if (!deadline_) deadline_ = std::chrono::steady_clock::now() + limits_.patience;
      if (!changed_.wait_until(lock, *deadline_, has_room)) failure_ = too_slow;
    }
    throw_if_failed();
    if (std::holds_alternative<CollectionHeader>(item)) in_pause_ = false;
    if (!in_pause_) deadline_.reset();
    items_.emplace_back(std::move(item), bytes);
    bytes_ += bytes;
    if (has_work()) changed_.notify_all();
  }

  void flush() {
    std::unique_lock lock(mutex_);
    const auto is_done = [&] { return (!has_work() && !writing_) || !failure_.empty(); };
    if (!changed_.wait_for(lock, limits_.patience, is_done)) failure_ = too_slow;
    throw_if_failed();
  }

  std::string finish(TraceEnd end) {
    std::unique_lock lock(mutex_);
    in_pause_ = false;
    items_.emplace_back(std::move(end), 0);
    changed_.notify_all();
    if (!changed_.wait_for(lock, limits_.patience, [&] { return ended_; }) && failure_.empty())
      failure_ = too_slow;
    return failure_;
  }

  /// True if the thread has ended or is about to.
  bool abandon() {
    const std::lock_guard lock(mutex_);
    abandoned_ = true;
    items_.clear();
    changed_.notify_all();
    return !writing_;
  }

  void run() {
    std::unique_lock lock(mutex_);
    while (!ended_) {
      changed_.wait(lock, [&] { return has_work() || abandoned_; });
      if (abandoned_) return;
      auto [item, bytes] = std::move(items_.front());
      items_.pop_front();
      writing_ = true;
      lock.unlock();
      const std::string failure = write(item);
      lock.lock();
      writing_ = false;
      bytes_ -= bytes;
      note_written(item, failure);
      changed_.notify_all();
    }
  }

 private:
  static constexpr const char* too_slow = "the disk is too slow to keep up";

  bool has_work() const { return !items_.empty() && (!in_pause_ || bytes_ >= limits_.queue_bytes); }

  void throw_if_failed() const {
    if (!failure_.empty()) throw std::runtime_error(failure_);
  }

  std::string write(Item& item) {
    try {
      if (std::holds_alternative<NewSegment>(item)) writer_.begin_segment();
      if (auto* chunk = std::get_if<Chunk>(&item)) writer_.append(*chunk);
      if (auto* sealed = std::get_if<SealedChunk>(&item)) writer_.append(std::move(*sealed));
      if (auto* collection = std::get_if<CollectionHeader>(&item)) writer_.commit(*collection);
      if (auto* error = std::get_if<OutOfMemory>(&item)) writer_.add(*error);
      if (auto* end = std::get_if<TraceEnd>(&item)) writer_.finish(*end);
      return {};
    } catch (const std::exception& error) {
      return error.what();
    }
  }

  void note_written(const Item& item, const std::string& failure) {
    if (std::holds_alternative<NewSegment>(item)) segment_is_queued_ = false;
    if (std::holds_alternative<CollectionHeader>(item))
      segment_is_due_ = !segment_is_queued_ && writer_.wants_segment();
    ended_ = std::holds_alternative<TraceEnd>(item) || !failure.empty();
    if (failure.empty()) return;
    failure_ = failure;
    if (on_failure_ && !abandoned_) on_failure_(failure);
  }

  TraceWriter writer_;  // The writing thread's alone.
  const WriterLimits limits_;
  const std::function<void(const std::string&)> on_failure_;

  std::mutex mutex_;
  std::condition_variable changed_;
  Items items_;
  std::optional<Items> held_;
  std::size_t bytes_ = 0;
  std::optional<std::chrono::steady_clock::time_point> deadline_;
  std::string failure_;
  bool before_first_collection_ = true;
  bool segment_is_due_ = false;
  bool segment_is_queued_ = false;
  bool in_pause_ = false;
  bool writing_ = false;
  bool ended_ = false;
  bool abandoned_ = false;
};

BackgroundWriter::BackgroundWriter(TraceWriter writer, WriterLimits limits,
                                   std::function<void(const std::string&)> on_failure)
    : drops_segments_(writer.drops_segments()),
      queue_(std::make_shared<Queue>(std::move(writer), limits, std::move(on_failure))),
      thread_(start_quiet_thread("heapreel writer", [queue = queue_] { queue->run(); })) {}

BackgroundWriter::~BackgroundWriter() {
  if (queue_->abandon()) {
    thread_.join();
  } else {
    thread_.detach();
  }
}

bool BackgroundWriter::begin_collection() { return queue_->begin_collection(true); }

void BackgroundWriter::begin_collection_in_segment() { queue_->begin_collection(false); }

bool BackgroundWriter::is_segment_due() const { return queue_->is_segment_due(); }

void BackgroundWriter::hold() { queue_->hold(); }

void BackgroundWriter::release_held() {
  for (auto& [item, bytes] : queue_->take_held()) queue_->push(std::move(item), bytes);
}

void BackgroundWriter::discard_held() { queue_->take_held(); }

void BackgroundWriter::add(Chunk chunk) {
  // Bulk is compressed while it is in this thread's cache, and its memory is free for the next chunk at once.
  if (codec_for(chunk.label.kind) == Codec::lz4 || queue_->is_full()) {
    SealedChunk sealed = seal(chunk);
    const std::size_t bytes = sealed.stored.size();
    queue_->push(std::move(sealed), bytes);
  } else {
    const std::size_t bytes = chunk.bytes();
    queue_->push(std::move(chunk), bytes);
  }
}

void BackgroundWriter::commit(CollectionHeader collection) { queue_->push(std::move(collection), 0); }

void BackgroundWriter::add(OutOfMemory error) { queue_->push(std::move(error), 0); }

void BackgroundWriter::flush() { queue_->flush(); }

std::string BackgroundWriter::finish(TraceEnd end) { return queue_->finish(std::move(end)); }

}  // namespace heapreel
