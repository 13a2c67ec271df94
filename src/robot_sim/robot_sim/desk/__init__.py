"""The desk that a person plays at and the arm copies tasks at."""
