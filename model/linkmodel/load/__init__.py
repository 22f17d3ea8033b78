"""The reference loader: what happens between `execve` and a program's `main`.

A linker cannot finish a dynamically linked program. It does not know at which addresses the shared
libraries will lie, or even which versions of them will be installed. So it leaves instructions in
the file, and names the program that is to carry them out: the dynamic loader, ld.so, which ELF
calls the interpreter. The kernel maps the program and ld.so into memory and starts ld.so, which
does the rest. The program and each library are called modules.

Each step has a file, which opens with a short lesson. Read them in this order:

    map.py         maps a module's segments into memory
    search.py      finds the file of each library that is needed
    scope.py       loads all the libraries, and puts them in order
    bind.py        finds the definition of a symbol, which another module may interpose
    relocate.py    applies the dynamic relocations, at once or lazily
    tls.py         places the modules' thread-local blocks
    initialise.py  orders the constructors and destructors

Those files only work out what must happen, so their results can be compared with what a real ld.so
does. loader.py carries them out on an emulated machine, and pages.py shows what loading costs in
memory. dialect.py lists the differences between glibc and musl, and can be left for last.
"""
