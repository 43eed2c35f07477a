#pragma once

#include <sys/mman.h>

#include <cstddef>
#include <new>

// A big array of zero bytes for a hash table. It takes memory only as it is touched.
template <typename T>
class Pages {
 public:
  explicit Pages(size_t size) : size_(size) {
    if (size == 0) return;
    void* memory = mmap(nullptr, size * sizeof(T), PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANON, -1, 0);
    if (memory == MAP_FAILED) throw std::bad_alloc();
    items_ = static_cast<T*>(memory);
#ifdef MADV_HUGEPAGE
    madvise(memory, size * sizeof(T), MADV_HUGEPAGE);  // with small pages, nearly every probe misses the TLB
#endif
  }
  Pages(const Pages&) = delete;
  Pages& operator=(const Pages&) = delete;
  ~Pages() {
    if (items_) munmap(items_, size_ * sizeof(T));
  }

  size_t size() const { return size_; }
  T& operator[](size_t index) const { return items_[index]; }

 private:
  size_t size_;
  T* items_ = nullptr;
};
