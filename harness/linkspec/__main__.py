"""`python -m linkspec`."""

from linkspec.cli.main import main

main()
