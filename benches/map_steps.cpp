// map_steps map|bare HEIGHT WIDTH STEPS: walks a player to and fro, and prints on standard error
// the processor time of one step in microseconds. `bare` draws the step with ncurses alone.

#include <ncurses.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <ctime>
#include <string>
#include <vector>

#include "Map.h"
#include "goldchase.h"

template <typename Step>
static void time_steps(int steps, Step step) {
    const std::clock_t start = std::clock();
    for (int count = 0; count < steps; ++count) step(count % 2, 1 - count % 2);
    std::fprintf(stderr, "%f", 1e6 * (std::clock() - start) / CLOCKS_PER_SEC / steps);
    // The Map's destructor would wait for a key.
    _exit(0);
}

int main(int, char** argv) {
    const int height = std::atoi(argv[2]), width = std::atoi(argv[3]), steps = std::atoi(argv[4]);
    const int y = height / 2, x = width / 2;
    std::vector<unsigned char> board(height * width);
    Map map(board.data(), height, width);
    if (std::string(argv[1]) == "map") {
        time_steps(steps, [&](int from, int to) {
            board[y * width + x + from] = 0;
            board[y * width + x + to] = G_PLR0;
            map.drawMap();
        });
    }
    WINDOW* window = newwin(height, width, 1, 1);
    time_steps(steps, [&](int from, int to) {
        mvwaddch(window, y, x + from, ' ');
        mvwaddch(window, y, x + to, '1' | A_STANDOUT);
        wrefresh(window);
    });
}
