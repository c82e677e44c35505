#include "runtime/hotspot/value_classes.h"

#include <array>
#include <map>

namespace heapreel::hotspot {
namespace {

struct BoxClass {
  std::string_view name;
  ValueKind kind;
  std::uint32_t bytes;
};

constexpr std::array<BoxClass, 8> box_classes{{{"java/lang/Boolean", ValueKind::boolean, 1},
                                               {"java/lang/Character", ValueKind::character, 2},
                                               {"java/lang/Byte", ValueKind::integer, 1},
                                               {"java/lang/Short", ValueKind::integer, 2},
                                               {"java/lang/Integer", ValueKind::integer, 4},
                                               {"java/lang/Long", ValueKind::integer, 8},
                                               {"java/lang/Float", ValueKind::float32, 4},
                                               {"java/lang/Double", ValueKind::float64, 8}}};

}  // namespace

ValueLayout find_value_layout(const Jvm& jvm, const KlassReader& reader) {
  // HotSpot exports only a few of its well-known classes. New classes join this list at its head.
  const Address string = reader.well_known("String");
  std::map<std::string_view, Address> boot_classes;
  for (Address klass = load(reader.loader_data(string) + jvm.vm["ClassLoaderData::_klasses"]);
       klass != Address::null; klass = reader.next_in_loader(klass))
    boot_classes[reader.name(klass)] = klass;
  const auto class_named = [&](std::string_view name) {
    check_layout(boot_classes.contains(name), "the list of the bootstrap loader's classes");
    return boot_classes[name];
  };
  const auto key_of = [&](Address klass) { return (raw(klass) - jvm.klass_base) >> jvm.klass_shift; };

  const Address byte_array = class_named("[B");
  ValueLayout layout{.string_key = key_of(string),
                     .array_offset = reader.offset_of(string, "value"),
                     .coder_offset = reader.offset_of(string, "coder"),
                     .byte_array_key = key_of(byte_array),
                     .elements_offset = ArrayLayout(reader.layout_helper(byte_array)).header_bytes};
  for (const BoxClass& box : box_classes) {
    const Address klass = class_named(box.name);
    layout.boxes.push_back({key_of(klass), box.kind, reader.offset_of(klass, "value"), box.bytes});
  }
  return layout;
}

}  // namespace heapreel::hotspot
