#pragma once

// Declares a member for a function of the member `library`. NVIDIA's headers rename many functions
// by macro, so the name is expanded before it becomes text.
#define JIT_TEXT_OF(name) #name
#define JIT_EXPANDED_TEXT_OF(macro) JIT_TEXT_OF(macro)
// NOLINTBEGIN(bugprone-macro-parentheses)
#define JIT_FUNCTION(name) \
  decltype(&::name) name = reinterpret_cast<decltype(&::name)>(library.symbol(JIT_TEXT_OF(name)))
// NOLINTEND(bugprone-macro-parentheses)
