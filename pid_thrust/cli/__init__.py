"""The `pid-thrust` command. Each module is one subcommand."""
