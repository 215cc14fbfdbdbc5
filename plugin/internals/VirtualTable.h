// Replaces one virtual function of one object, whose class stays what it is. This follows the Itanium C++
// ABI, as all compilers for Linux do.
#ifndef CLUSTERPAIR_VIRTUALTABLE_H
#define CLUSTERPAIR_VIRTUALTABLE_H

#include <cstddef>
#include <cstring>

namespace clusterpair {

// A pointer to a virtual member holds its offset in the table, on most processors plus one.
template <class Member> size_t placeInTable(Member member) {
    size_t offset = 0;
    std::memcpy(&offset, &member, sizeof offset);
    return offset / sizeof(void *);
}

// Gives the object a copy of its class's table, unless it has one. A class can have only one replacement.
void replaceVirtual(void *object, size_t place, void *function);

// The class's own function, for an object that has been given a copy.
void *replacedVirtual(const void *object);

} // namespace clusterpair

#endif
