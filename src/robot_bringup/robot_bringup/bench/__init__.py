"""The measurements behind the figures in the docs. Only these and the demo read the truth."""
