#include "tracing/read/trace_file.h"

#include <fmt/core.h>

#include <array>
#include <string>
#include <string_view>

#include "tracing/format/chunk.h"
#include "tracing/format/errors.h"
#include "tracing/read/unpacker.h"

namespace heapreel {
namespace {

namespace fs = std::filesystem;
using namespace std::string_view_literals;

struct OtherFormat {
  std::string_view magic;
  std::string_view description;  ///< What it is, and what to do.
  std::size_t offset = 0;
};

constexpr std::array<OtherFormat, 10> other_formats{{
    {"PK\x03\x04", "a zip archive: unpack it with unzip, and name the trace or heap dump that it holds"},
    {"ustar", "a tar archive: unpack it with tar -xf, and name the trace or heap dump that it holds", 257},
    {"7z\xbc\xaf", "a 7z archive: unpack it with 7z x, and name the trace or heap dump that it holds"},
    {"\xfd\x37zXZ", "compressed with xz: unpack it with unxz first"},
    {"BZh", "compressed with bzip2: unpack it with bunzip2 first"},
    {"\x04\x22\x4d\x18", "compressed with lz4: unpack it with lz4 -d first"},
    {"portable heap dump",
     "an OpenJ9 portable heap dump (PHD), and heapreel reads only HPROF dumps: open it with Eclipse Memory "
     "Analyzer and its DTFJ plug-in",
     2},
    {"FLR\0"sv,
     "a Java Flight Recorder (JFR) file, which does not hold the heap: open it with jfr or JDK Mission "
     "Control, or make a trace with 'heapreel record'"},
    {"\x04\0\x3e\0\x01\0\0\0"sv,  // In an ELF header: a core file, of x86-64, version 1.
     "a core dump: make a heap dump of it with 'jhsdb jmap --binaryheap --exe JAVA --core FILE'", 16},
    {"JAVA PROFILE ", "a heap dump, and a recorded trace is needed"},
}};

constexpr std::size_t head_bytes = 512;

File unpacked_copy(const fs::path& path, std::string piece, Unpacker& rest) {
  File copy = File::temporary(path);
  while (!piece.empty()) {
    try {
      copy.append(piece.data(), piece.size());
    } catch (const std::system_error& error) {
      throw InputError(fmt::format("cannot unpack {} in {}: {}", path.string(),
                                   fs::temp_directory_path().string(), error.code().message()));
    }
    piece.resize(std::size_t{1} << 20);
    piece.resize(rest.read(piece.data(), piece.size()));
  }
  return copy;
}

}  // namespace

File open_trace_file(const fs::path& path) {
  std::error_code unknown;
  if (fs::is_other(path, unknown) || (path == "-" && !fs::exists(path, unknown))) {
    throw InputError(fmt::format(
        "{} is {}, and a file is needed, since it is read more than once: save it to a file first",
        path.string(),
        path == "-"                  ? "the standard input"
        : fs::is_fifo(path, unknown) ? "a pipe"
                                     : "a device or a socket"));
  }
  File file = File::open(path);
  Unpacker content(path);
  std::string head(head_bytes, '\0');
  head.resize(content.read(head.data(), head.size()));

  constexpr std::array magic = Preamble{}.magic;
  if (head.starts_with(std::string_view(magic.data(), magic.size())))
    return content.is_compressed() ? unpacked_copy(path, head, content) : std::move(file);
  for (const OtherFormat& format : other_formats) {
    if (head.size() > format.offset && head.substr(format.offset).starts_with(format.magic))
      throw InputError(fmt::format("{} is {}", path.string(), format.description));
  }
  if (content.is_compressed()) {
    throw InputError(fmt::format("{} is compressed, and what it holds is not a heapreel trace or a heap dump",
                                 path.string()));
  }
  return file;
}

}  // namespace heapreel
