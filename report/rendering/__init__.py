"""From a command to the files in the output folder. docs/architecture.md follows one run."""
