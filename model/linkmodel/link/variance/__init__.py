"""Where sound linkers differ: dialect choices and exemptions."""
