"""The `course` command's subcommands, each with its flags. They import what they need only when run, to start quickly."""
