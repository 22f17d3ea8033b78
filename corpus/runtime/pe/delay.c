/* The delay-load helper. The loader plays no part in delay loading. A slot first leads to a stub
   that the linker made, which calls this function with the DLL's descriptor and the slot. This
   loads the DLL and fills the slot, and the stub jumps to the address that it returns. */

typedef unsigned long long word;
struct descriptor { unsigned attributes, name, handle, slots, lookup; };

__declspec(dllimport) void *LoadLibraryA(const char *);
__declspec(dllimport) void *GetProcAddress(void *, const char *);
__declspec(dllimport) void ExitProcess(unsigned);
extern char __ImageBase[];

void *__delayLoadHelper2(const struct descriptor *dll, void **slot) {
    void **handle = (void **)(__ImageBase + dll->handle);
    word entry = ((word *)(__ImageBase + dll->lookup))[slot - (void **)(__ImageBase + dll->slots)];
    const char *wanted = entry >> 63 ? (char *)(entry & 0xffff) : __ImageBase + entry + 2;
    if (!*handle)
        *handle = LoadLibraryA(__ImageBase + dll->name);
    void *found = *handle ? GetProcAddress(*handle, wanted) : 0;
    if (!found)
        ExitProcess(127);
    return *slot = found;
}
