// Uses and makes Maps on a second thread. `write` is declared only through Map.h.
#include "Map.h"

#ifndef STDERR_FILENO
#error "the course's headers include <unistd.h>"
#endif

#include <thread>

int main() {
  const unsigned char board[] = {G_PLR0, G_GOLD};
  Map first(board, 1, 2);
  std::thread([&] {
    first.postNotice("from a thread");
    Map second(board, 1, 2);
  }).join();
  return write(STDERR_FILENO, "done\n", 5) != 5;
}
