// Which sanitizer this build has. GCC and Clang tell in different ways.
#pragma once

#ifdef __has_feature
#define SPARSOR_HAS_FEATURE(name) __has_feature(name)
#else
#define SPARSOR_HAS_FEATURE(name) 0
#endif

namespace sparsor::detail {

#if defined(__SANITIZE_ADDRESS__) || SPARSOR_HAS_FEATURE(address_sanitizer)
inline constexpr bool kAddressSanitizer = true;
#else
inline constexpr bool kAddressSanitizer = false;
#endif

#if defined(__SANITIZE_THREAD__) || SPARSOR_HAS_FEATURE(thread_sanitizer)
inline constexpr bool kThreadSanitizer = true;
#else
inline constexpr bool kThreadSanitizer = false;
#endif

}  // namespace sparsor::detail
