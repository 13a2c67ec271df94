"""The networks in torch, for training and for export. Following does not import this."""
