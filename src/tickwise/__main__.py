"""Lets `python -m tickwise` stand for the `tickwise` command."""

from tickwise.cli import main

if __name__ == "__main__":
    main()
