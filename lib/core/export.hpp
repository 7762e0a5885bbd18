// The shared library exports the public headers' calls, and hides all else that this does not mark.
#pragma once

/// For Sparsor's other targets, such as sparsor::solve, which are released together with it; and
/// for the instances of a public template, which its header's pragma does not reach.
#define SPARSOR_EXPORTED __attribute__((visibility("default")))
