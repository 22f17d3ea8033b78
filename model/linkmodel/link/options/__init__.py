"""The command line: what each option means, and how it is parsed."""
