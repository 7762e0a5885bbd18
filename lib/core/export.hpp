// The shared library exports the public headers' calls, and hides all else that this does not mark.
#pragma once

/// For Sparsor's other targets, such as sparsor::solve. They are released together with it.
#define SPARSOR_EXPORTED [[gnu::visibility("default")]]
