"""Node graphs and the command line."""
