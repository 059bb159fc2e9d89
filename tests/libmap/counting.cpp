// Counts what the library plots and allocates, through the linker's --wrap.
#include <iostream>

#include "Map.h"

static int plots, allocations;

extern "C" {
int __real_mvwaddch(WINDOW*, int, int, chtype);
void* __real_malloc(size_t);

int __wrap_mvwaddch(WINDOW* window, int row, int column, chtype glyph) {
  ++plots;
  return __real_mvwaddch(window, row, column, glyph);
}

void* __wrap_malloc(size_t size) {
  ++allocations;
  return __real_malloc(size);
}
}

int main() {
  unsigned char board[20 * 70] = {};
  Map map(board, 20, 70);
  for (unsigned char cell : {0, G_PLR0, G_GOLD, G_WALL}) {
    plots = allocations = 0;
    board[300] = cell;
    map.drawMap();
    map.getKey();
    std::cerr << plots << " plots, " << allocations << " allocations\n";
  }
}
