"""Witnesses: the tests by which a shell script shows a linker's bug without linkspec.

A witness is one statement that is true for any correct linker, such as "this call reaches that
function". The audit cannot be sent with a bug report, but one statement that it checked can. Most
witnesses are made from the plan, which has no addresses, so they hold under any layout.

`candidates` collects the witnesses that may show a finding, and `report.verify` picks one of them.
`elf.awk` evaluates a witness on the output of readelf, objdump and od.
"""
