"""For `python -m robot_bringup`, and so for `torchrun -m robot_bringup`."""

from robot_bringup.cli import main

if __name__ == "__main__":
    main()
