// The loop that the C++ peers share: prepare(n) is not timed, and work(name) is.
#include <chrono>
#include <cstdio>
#include <iostream>
#include <random>
#include <string>
#include <vector>

static std::vector<unsigned> random_keys(size_t n) {
	std::vector<unsigned> keys(n);
	std::mt19937 random(1);
	for (auto &key : keys) key = random();
	return keys;
}

template <class Prepare, class Work> static void serve(Prepare prepare, Work work) {
	std::string name;
	for (size_t n, count; std::cin >> name >> n >> count; fflush(stdout)) {
		std::chrono::duration<double> took{};
		while (count-- > 0) {
			prepare(n);
			auto start = std::chrono::steady_clock::now();
			work(name);
			took += std::chrono::steady_clock::now() - start;
		}
		printf("%.9f\n", took.count());
	}
}
