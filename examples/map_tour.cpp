// Shows every method of Map. After `make`:
//
//   g++ -I vendor/libmap examples/map_tour.cpp -L. -lmap -lpanel -lncurses -lrt -lpthread && ./a.out
#include <iostream>

#include "Map.h"

const int kHeight = 5, kWidth = 20, kMeetingPlace = 2 * kWidth + 10;
const char kPicture[] =
    "********** *********"
    "*  1     * *    f  *"
    "*   ****     ****  *"
    "*  g  2  * *     3 *"
    "********************";

unsigned char bits(char mark) {
  switch (mark) {
    case '*': return G_WALL;
    case 'g': return G_GOLD;
    case 'f': return G_FOOL;
    case '1': return G_PLR0;
    case '2': return G_PLR1;
    case '3': return G_PLR2;
    default: return 0;
  }
}

int main() try {
  std::vector<unsigned char> board;
  for (char mark : std::string(kPicture)) board.push_back(bits(mark));
  Map map(board.data(), kHeight, kWidth);
  map.postNotice("A tour of Map. Next, choose a player to move.");

  unsigned present = 0;
  for (unsigned char cell : board) present |= cell & G_ANYP;
  if (unsigned player = map.getPlayer(present)) {
    for (unsigned char& cell : board) cell &= ~player;
    board[kMeetingPlace] |= player;
    map.drawMap();
  }

  map.postNotice("Now type a message, and Enter.");
  std::string message = map.getMessage();
  map.postNotice(("You typed: " + message + "\nNow press any key.").c_str());

  int key = map.getKey();
  map.postNotice(key == KEY_UP ? "That was Up." : ("Its code is " + std::to_string(key) + ".").c_str());
  // The destructor says "Exiting" and restores the terminal.
} catch (const std::exception& error) {
  std::cerr << "map_tour: " << error.what() << '\n';
  return 1;
}
