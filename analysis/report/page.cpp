#include "analysis/report/page.h"

#include <fmt/core.h>

#include <string_view>

#include "analysis/output/formats.h"

namespace heapreel {
namespace {

constexpr const char* script =
#include "js.inc"
    ;
constexpr const char* style =
#include "css.inc"
    ;
constexpr const char* licence =
#include "licence.inc"
    ;

/// In JSON a `<` occurs only within strings, where it can be spelled out. Without one, nothing ends a script
/// element or opens a comment in it.
std::string without_markup(std::string_view json) {
  std::string text;
  text.reserve(json.size());
  for (const char letter : json) text += letter == '<' ? "\\u003c" : std::string_view(&letter, 1);
  return text;
}

std::string page_with(const Value& data, std::string_view may_connect_to) {
  return fmt::format(R"(<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; script-src 'unsafe-inline'; style-src 'unsafe-inline'; img-src data:; connect-src {}; base-uri 'none'; form-action 'none'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<link rel="icon" href="data:,">
<title>heapreel</title>
<style>{}</style>
</head>
<body>
<noscript>This page needs JavaScript. It loads nothing from the internet.</noscript>
<div id="page"></div>
<script id="data" type="application/json">{}</script>
<script id="licences-of-d3-and-react" type="text/plain">{}</script>
<script>{}</script>
</body>
</html>
)",
                     may_connect_to, style, without_markup(to_json(data)), licence, script);
}

}  // namespace

std::string report_page(const Value& data) { return page_with(data, "'none'"); }

std::string served_page() { return page_with({}, "'self'"); }

}  // namespace heapreel
