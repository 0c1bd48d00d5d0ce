// CUB's side of the benchmark, on the first CUDA device. See report.Peer for the protocol.
#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_reduce.cuh>
#include <cub/device/device_scan.cuh>

#include "serve.h"

static void check(cudaError_t status) {
	if (status == cudaSuccess) return;
	fprintf(stderr, "cub: %s\n", cudaGetErrorString(status));
	exit(1);
}

int main() {
	unsigned *arrays[5] = {}, *&input = arrays[0], *&keys = arrays[1], *&values = arrays[2], *&other_keys = arrays[3], *&other_values = arrays[4], *sum;
	void *scratch;
	size_t scratch_size = 1 << 28;
	int n = 0;
	check(cudaMalloc(&scratch, scratch_size));
	check(cudaMallocHost(&sum, sizeof *sum));
	serve([&](size_t length) {
		if (n != length) {
			n = length;
			for (auto &a : arrays) check(cudaFree(a)), check(cudaMalloc(&a, 4 * length));
			check(cudaMemcpy(input, random_keys(n).data(), 4 * length, cudaMemcpyHostToDevice));
		}
		check(cudaMemcpy(keys, input, 4 * length, cudaMemcpyDeviceToDevice));
		check(cudaDeviceSynchronize());
	}, [&](const std::string &name) {
		cub::DoubleBuffer<unsigned> k(keys, other_keys), v(values, other_values);
		if (name == "sort") check(cub::DeviceRadixSort::SortKeys(scratch, scratch_size, k, n));
		if (name == "pairs") check(cub::DeviceRadixSort::SortPairs(scratch, scratch_size, k, v, n));
		if (name == "scan") check(cub::DeviceScan::ExclusiveSum(scratch, scratch_size, keys, values, n));
		if (name == "sum") check(cub::DeviceReduce::Sum(scratch, scratch_size, keys, sum, n)); // straight to the host
		check(cudaDeviceSynchronize());
	});
}
