// Races between the chunks of one loop, on purpose, to show that ThreadSanitizer sees into them.
#include <sparsor/sparsor.hpp>

int main() try {
  double total = 0;
  sparsor::map<double>(sparsor::ones({100000}), [&](double x) { return total += x; });
} catch (...) {
  return 1;
}
