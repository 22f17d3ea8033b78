"""Finding input sections inside output sections of the same name, where there are no addresses.

That is so in the output of `-r`, and for sections that are not loaded. The output section that
holds an input section is its *host*.
"""
