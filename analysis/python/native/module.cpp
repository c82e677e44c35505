// `heapreel._native`: the only file that knows Python. heapreel/_native.pyi gives its types.
#include <pybind11/functional.h>
#include <pybind11/pybind11.h>
#include <pybind11/stl.h>

#include "analysis/diff/lasting_names.h"
#include "analysis/output/readable.h"
#include "analysis/python/native/session.h"
#include "tracing/format/errors.h"
#include "tracing/format/units.h"

namespace heapreel::python {
namespace {

namespace py = pybind11;

/// A path or a name from a damaged file need not be UTF-8.
py::object text_of(const std::string& bytes) { return py::bytes(bytes).attr("decode")("utf-8", "replace"); }

void translate_error(std::exception_ptr thrown) {
  const auto raise = [](const char* type, const std::exception& error) {
    py::set_error(py::module_::import("heapreel.errors").attr(type), text_of(error.what()));
  };
  try {
    std::rethrow_exception(std::move(thrown));
  } catch (const UsageError& error) {
    raise("UsageError", error);
  } catch (const InputError& error) {
    raise("InputError", error);
  } catch (const std::system_error& error) {
    raise("InputError", error);
  }
}

void bind_columns(py::module_& module) {
  py::class_<Buffer>(module, "Buffer", py::buffer_protocol()).def_buffer([](const Buffer& buffer) {
    // Arrow wants an address even for no bytes.
    static const std::uint64_t nothing = 0;
    const void* start = buffer.bytes.empty() ? static_cast<const void*>(&nothing) : buffer.bytes.data();
    return py::buffer_info(static_cast<const std::uint8_t*>(start),
                           static_cast<py::ssize_t>(buffer.bytes.size()));
  });
  // The parts are copied out, so that a buffer keeps only its own memory alive.
  py::class_<ArrowColumn>(module, "Column")
      .def_property_readonly("name", [](const ArrowColumn& column) { return text_of(column.name); })
      .def_property_readonly("type", [](const ArrowColumn& column) { return name_of(column.type); })
      .def_readonly("length", &ArrowColumn::length)
      .def_property_readonly("buffers", [](const ArrowColumn& column) { return column.buffers; })
      .def_property_readonly("children", [](const ArrowColumn& column) { return column.children; });
}

void bind_session(py::module_& module) {
  const py::call_guard<py::gil_scoped_release> without_gil;
  py::class_<Call>(module, "Call")
      .def(py::init<std::map<std::string, std::vector<std::string>>>())
      .def("stop", [](Call& call) { call.is_stopped = true; });
  py::class_<Reply>(module, "Reply")
      .def_property_readonly("columns", [](const Reply& reply) { return reply.columns; })
      .def_readonly("json", &Reply::json)
      .def_property_readonly("text", [](const Reply& reply) { return text_of(reply.text); });
  py::class_<Session>(module, "Session")
      .def(py::init([](const Call& call) {
        const py::gil_scoped_release released;
        return std::make_unique<Session>(call);
      }))
      .def_property_readonly("is_dump", &Session::is_dump)
      .def_property_readonly("is_light", &Session::is_light)
      .def("ask", &Session::ask, without_gil)
      .def("state", &Session::state, without_gil)
      .def("stream", &Session::stream, without_gil)
      .def("peak", &Session::peak, without_gil)
      .def("refresh", &Session::refresh, without_gil);
}

void bind_text(py::module_& module) {
  module.def("printable", printable);
  module.def("inert_cell", [](std::string_view text) { return inert_cell(text); });
  module.def("readable_bytes", [](std::uint64_t bytes) { return readable(ByteCount{bytes}); });
  module.def("readable_time", [](std::uint64_t time) { return readable(Nanoseconds{time}); });
  module.def("lasting_name", lasting_name);
  module.def("parse_size", parse_size);
  module.def("parse_time", [](std::string_view text) { return parse_time(text).count(); });
}

}  // namespace
}  // namespace heapreel::python

PYBIND11_MODULE(_native, module) {
  module.attr("version") = HEAPREEL_VERSION;
  pybind11::register_local_exception_translator(heapreel::python::translate_error);
  heapreel::python::bind_columns(module);
  heapreel::python::bind_session(module);
  heapreel::python::bind_text(module);
}
