"""Feeding a bag through the nodes, one request at a time."""
