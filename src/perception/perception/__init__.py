"""From a depth image to a table, the objects on it and the obstacles around it."""
