"""Finds input sections within output sections, by offset, where there are no addresses.

That is the case in the output of `-r`, and for sections that are not loaded, such as debug
information. The output section that holds an input section is called its *host*. Start at
`search.py`.
"""
