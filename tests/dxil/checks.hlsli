// Word 0 receives the line of a check that fails, and word 1 counts the checks. From word 2 on, the words count from zero.
RWByteAddressBuffer words : register(u0);

#define CHECK(condition) { words.InterlockedAdd(4, 1); if (!all(condition)) words.Store(0, __LINE__); }

// A number that the compiler can't see.
uint hidden(uint number) { return words.Load(4 * (number + 2)); }
