"""The networks in torch, for training and for export. Planning does not import this."""
