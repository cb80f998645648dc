"""`python -m tyndall` is the `tyndall` command."""

from tyndall.cli import main

main()
