"""One file for each arm, named as the cell file's `robot`. It defines `ARM`, a `Robot`."""
