// Unwinding needs .eh_frame and the exception tables; the thread needs its own copy of `calls`.
#include <iostream>
#include <stdexcept>
#include <string>
#include <thread>

thread_local int calls = 40;
thread_local std::string name = "main";

struct Guard {
  ~Guard() { std::cout << "unwound " << name << "\n"; }
};

static void fail() {
  Guard guard;
  throw std::runtime_error(name + " " + std::to_string(++calls));
}

static void attempt() {
  try {
    fail();
  } catch (const std::exception &error) {
    std::cout << "caught " << error.what() << "\n";
  }
}

int main() {
  attempt();
  std::thread([] {
    name = "worker";
    attempt();
  }).join();
  attempt();
}
