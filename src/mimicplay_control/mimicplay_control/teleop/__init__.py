"""Input devices, each of which turns what a person does into an action."""
