"""The subcommands of `python -m clusterpair`."""
