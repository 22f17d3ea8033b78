"""The `linkspec` command. Each subcommand imports what it needs only when it runs, to start
fast."""
