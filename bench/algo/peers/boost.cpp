// Boost.Compute's side of the benchmark: boost PLATFORM DEVICE. See report.Peer for the protocol.
#define CL_TARGET_OPENCL_VERSION 120
#include <boost/compute/algorithm/copy.hpp>
#include <boost/compute/algorithm/exclusive_scan.hpp>
#include <boost/compute/algorithm/reduce.hpp>
#include <boost/compute/algorithm/sort.hpp>
#include <boost/compute/algorithm/sort_by_key.hpp>
#include <boost/compute/container/vector.hpp>

#include "serve.h"

namespace bc = boost::compute;

int main(int, char **argv) {
	bc::device device = bc::system::platforms().at(atoi(argv[1])).devices().at(atoi(argv[2]));
	bc::context context(device);
	bc::command_queue q(context, device);
	bc::vector<cl_uint> input(context), keys(context), values(context);
	serve([&](size_t n) {
		if (input.size() != n) {
			std::vector<unsigned> host = random_keys(n);
			for (auto *v : {&input, &keys, &values}) *v = bc::vector<cl_uint>(host.begin(), host.end(), q);
		}
		bc::copy(input.begin(), input.end(), keys.begin(), q);
		q.finish();
	}, [&](const std::string &name) {
		cl_uint sum;
		if (name == "sort") bc::sort(keys.begin(), keys.end(), q);
		if (name == "pairs") bc::sort_by_key(keys.begin(), keys.end(), values.begin(), q);
		if (name == "scan") bc::exclusive_scan(keys.begin(), keys.end(), values.begin(), q);
		if (name == "sum") bc::reduce(keys.begin(), keys.end(), &sum, q);
		q.finish();
	});
}
