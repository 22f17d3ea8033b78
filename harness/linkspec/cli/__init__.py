"""The `linkspec` command. Each subcommand imports its machinery only when it runs."""
