# The C compiler's builtins. The zero counts are undefined for 0.
cdef extern from * nogil:
    int popcount "__builtin_popcountll" (unsigned long long bits)
    int trailing_zeros "__builtin_ctzll" (unsigned long long bits)
    int leading_zeros "__builtin_clzll" (unsigned long long bits)
    void prefetch "__builtin_prefetch" (const void* address)
