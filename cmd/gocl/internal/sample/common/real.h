#pragma once

#ifdef SAMPLE_WIDE
typedef long real;
#else
typedef float real;
#endif

#define JOIN2(a, b) a##b
#define JOIN(a, b) JOIN2(a, b)
