// The Gold Chase assignment in one file: shared memory, a semaphore and Map.
//
//     make libmap.a
//     g++ -Ivendor/libmap examples/handout.cpp -L. -lmap -lpanel -lncurses -lrt -lpthread
//     ./a.out maps/mine.txt      # in up to five terminals; the default is mymap.txt
//
// As in the assignment, a player who is killed keeps its seat for ever. To start afresh, remove
// /dev/shm/*handout-cpp*.
#include <fcntl.h>
#include <semaphore.h>
#include <sys/mman.h>
#include <sys/stat.h>

#include <fstream>
#include <iostream>
#include <memory>
#include <random>

#include "Map.h"

const std::string NAME = "/handout-cpp-" + std::to_string(getuid());

// The segment. The cells follow this header, row by row.
struct Game {
  int rows, columns;
  unsigned char players;  // The bits of those who are playing.

  unsigned char* cells() { return reinterpret_cast<unsigned char*>(this + 1); }
};

sem_t* semaphore;
Game* game;

// The right to write the segment. Its end is sem_post, so no return or exception forgets that.
struct Turn {
  Turn() {
    while (sem_wait(semaphore) != 0) continue;  // A signal interrupted it.
  }
  ~Turn() { sem_post(semaphore); }
};

void require(bool is_true, const char* otherwise) {
  if (!is_true) throw std::runtime_error(otherwise);
}

// The segment goes first. Whoever then creates a new semaphore is sure to create a new segment.
void unlink_game() {
  shm_unlink(NAME.c_str());
  sem_unlink(NAME.c_str());
}

void map_segment(int segment, size_t length) {
  void* start = mmap(nullptr, length, PROT_READ | PROT_WRITE, MAP_SHARED, segment, 0);
  require(start != MAP_FAILED, "cannot map the segment");
  game = static_cast<Game*>(start);
}

int drop_at_random(unsigned char bits) {
  static std::mt19937 dice{std::random_device{}()};
  std::vector<int> empty;
  for (int at = 0; at < game->rows * game->columns; ++at) {
    if (game->cells()[at] == 0) empty.push_back(at);
  }
  require(!empty.empty(), "the map has no room left");
  int at = empty[dice() % empty.size()];
  game->cells()[at] |= bits;
  return at;
}

// Fills a new segment from a map file: a count of gold, and then rows of `*` and spaces.
void load(int segment, const char* path) {
  std::ifstream file(path);
  std::string line, marks;
  require(bool(std::getline(file, line)), "cannot read the map");
  int gold = std::atoi(line.c_str()), rows = 0, columns = 0;
  while (std::getline(file, line)) {
    require(rows++ == 0 || int(line.size()) == columns, "a map must be a rectangle");
    columns = line.size();
    marks += line;
  }
  require(ftruncate(segment, sizeof(Game) + marks.size()) == 0, "cannot size the segment");
  map_segment(segment, sizeof(Game) + marks.size());
  game->rows = rows;
  game->columns = columns;
  for (size_t at = 0; at < marks.size(); ++at) game->cells()[at] = marks[at] == '*' ? G_WALL : 0;
  for (int count = 0; count < gold; ++count) drop_at_random(count == 0 ? G_GOLD : G_FOOL);
}

// The first process creates the semaphore, with the value 1.
sem_t* open_semaphore() {
  sem_t* opened = sem_open(NAME.c_str(), O_CREAT, 0600, 1);
  require(opened != SEM_FAILED, "cannot open the semaphore");
  return opened;
}

// The first process creates the segment too. Call it during a turn.
void open_segment(const char* path) {
  int segment = shm_open(NAME.c_str(), O_RDWR | O_CREAT, 0600);
  struct stat status;
  require(segment >= 0 && fstat(segment, &status) == 0, "cannot open the segment");
  if (status.st_size == 0) {
    load(segment, path);
  } else {
    map_segment(segment, status.st_size);
  }
  close(segment);
}

// It is in the game for as long as it lives.
class Player {
 public:
  explicit Player(const char* path) {
    while (true) {
      semaphore = open_semaphore();
      Turn turn;
      // While we waited, the last player may have left and unlinked this semaphore.
      if (open_semaphore() != semaphore) continue;
      try {
        open_segment(path);
        take_seat();
        return;
      } catch (...) {
        if (game == nullptr || game->players == 0) unlink_game();
        throw;
      }
    }
  }

  ~Player() {
    Turn turn;
    game->cells()[at] &= ~bit;
    game->players &= ~bit;
    if (game->players == 0) unlink_game();
  }

  // Returns the notice to post, if there is one.
  const char* step(int down, int right) {
    int row = at / game->columns + down, column = at % game->columns + right;
    if (row < 0 || row >= game->rows || column < 0 || column >= game->columns) {
      has_won = has_gold;
      return has_won ? "You Won!" : nullptr;
    }
    int to = row * game->columns + column;
    Turn turn;
    unsigned char there = game->cells()[to];
    if (there & G_WALL) return nullptr;
    game->cells()[at] &= ~bit;
    game->cells()[to] = (there & G_ANYP) | bit;
    at = to;
    if (there & G_GOLD) has_gold = true;
    if (there & G_GOLD) return "You found the real gold! Now get off the map.";
    return there & G_FOOL ? "That was fool's gold." : nullptr;
  }

  bool has_won = false;

 private:
  // Takes the lowest number that is free.
  void take_seat() {
    while (game->players & bit) bit <<= 1;
    require(bit & G_ANYP, "the game is full");
    at = drop_at_random(bit);
    game->players |= bit;
  }

  unsigned char bit = G_PLR0;
  int at = 0;
  bool has_gold = false;
};

void play(const char* path) {
  // The map outlives the player, because its "Exiting" waits for a key.
  std::unique_ptr<Map> map;
  Player player(path);
  map.reset(new Map(game->cells(), game->rows, game->columns));
  while (!player.has_won) {
    int key = map->getKey();
    if (key == 'Q' || key == ERR) break;
    int down = (key == 'j') - (key == 'k'), right = (key == 'l') - (key == 'h');
    const char* notice = down || right ? player.step(down, right) : nullptr;
    // The turn is over by now. A notice that waited inside it would stop everybody.
    map->drawMap();
    if (notice) map->postNotice(notice);
  }
}

int main(int count, char** arguments) {
  try {
    play(count > 1 ? arguments[1] : "mymap.txt");
  } catch (const std::exception& error) {
    std::cerr << "handout: " << error.what() << '\n';
    return 1;
  }
}
